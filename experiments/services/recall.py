"""What used a result that has since been corrected, voided or undone. It is derived, so it is never out of date."""

import io
import itertools
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from django.core.cache import cache
from django.db.models import Max

from experiments.models import Derived, Snapshot
from labs.blobs import read_blob
from labs.models import Blob
from mixes.models import Result

if TYPE_CHECKING:
    from numpy.typing import NDArray

D = TypeVar("D", bound=Derived)


def with_recalls(rows: Iterable[D]) -> list[D]:
    """One project's rows, each with `recalled` set to the number of its results that no longer stand."""
    rows = list(rows)
    stale = [row for row in rows if row.is_stale]
    counts = _recalled_by_snapshot(stale) if stale else {}
    for row in rows:
        row.recalled = counts.get(row.snapshot_id, 0)
    return rows


def _recalled_by_snapshot(rows: Sequence[Derived]) -> dict[int, int]:
    """Kept until the next revision that can retire a result, since an undo may have retired a million."""
    project, since = rows[0].project, min(row.data_revision for row in rows)
    revisions = project.revisions.filter(number__gt=since, action__in=["void", "correct", "undo", "import"])
    if (last := revisions.aggregate(last=Max("number"))["last"]) is None:
        return {}
    counts = cache.get(key := f"recalled:{project.pk}:{last}", {})
    if uncounted := {row.snapshot for row in rows if row.snapshot_id not in counts}:
        retired = list(Result.objects.filter(retired__in=revisions).values_list("pk", flat=True))
        counts |= {snapshot.pk: _count_among(snapshot, retired) if retired else 0 for snapshot in uncounted}
        cache.set(key, counts, timeout=None)
    return counts


def uses_of(result: Result) -> list[Derived]:
    """Each version, ranking, study and comparison whose snapshot holds the result."""
    project, since = result.project, {"data_revision__gte": result.added.number}
    versions = project.versions.filter(**since).select_related("model", "snapshot").defer("report")
    analyses = (
        kind.filter(**since).select_related("snapshot")
        for kind in (project.rankings, project.studies, project.comparisons)
    )
    made = [*versions, *itertools.chain(*analyses)]
    return [row for row in made if _count_among(row.snapshot, [result.pk])]


def use_rows(result: Result) -> list[dict[str, str]]:
    return [
        {"kind": str(row._meta.model_name), "name": str(row), "snapshot": row.snapshot.digest}
        for row in uses_of(result)
    ]


def _count_among(snapshot: Snapshot, result_ids: list[int]) -> int:
    import numpy as np  # `pozzolan models` pays for these only once something has been withdrawn.

    return int(np.isin(result_ids, _result_ids(snapshot.parquet_id, snapshot.digest)).sum())


@lru_cache(maxsize=32)
def _result_ids(blob_id: int, digest: str) -> "NDArray":
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(read_blob(Blob.objects.get(pk=blob_id))))
    return file.read(columns=["result_id"])["result_id"].to_numpy()
