"""Tables as blobs: a snapshot is one Parquet file, and a set of result tables is a zip of them."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from experiments.models import Snapshot
from labs.blobs import read_blob, store_blob
from labs.models import Blob, Project
from pozzolan.concrete.materials import material_of_column


@dataclass(frozen=True, eq=False)
class Frozen:
    """A snapshot before it is stored. Making one is slow, so it happens outside the transaction that stores it."""

    table: pd.DataFrame
    digest: str
    parquet: bytes

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Frozen":
        # Columns that only other rows fill would change the digest of unchanged results.
        unused = [name for name in table if material_of_column(str(name)) and not table[name].fillna(0).any()]
        table = table.drop(columns=unused).dropna(axis=1, how="all").rename_axis("result_id")
        digest = hashlib.sha256(json.dumps(list(table.columns)).encode())
        if len(table.columns):
            digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
        return cls(table, digest.hexdigest(), table.to_parquet(index=True))

    def store(self, project: Project) -> Snapshot:
        defaults = {"parquet": lambda: store_blob(project, self.parquet), "results": len(self.table)}
        return project.snapshots.get_or_create(digest=self.digest, defaults=defaults)[0]


def snapshot_table(snapshot: Snapshot) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(read_blob(snapshot.parquet)))


def pack_tables(tables: Mapping[str, pd.DataFrame]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, table in tables.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.parquet"), table.to_parquet(index=False))
    return content.getvalue()


def read_tables(blob: Blob) -> dict[str, pd.DataFrame]:
    return {name: table.copy(deep=False) for name, table in _unpacked(blob, blob.sha256).items()}


# A blob never changes, and a large project's takes longer to read than its page to make.
@lru_cache(maxsize=2)
def _unpacked(blob: Blob, sha256: str) -> dict[str, pd.DataFrame]:
    with zipfile.ZipFile(io.BytesIO(read_blob(blob))) as archive:
        return {
            name.removesuffix(".parquet"): pd.read_parquet(io.BytesIO(archive.read(name)))
            for name in archive.namelist()
        }
