"""Predictions from stored versions."""

import io
import zipfile
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd
from django.template.loader import render_to_string

from experiments.models import Version
from experiments.storage import read_tables
from labs.blobs import read_blob
from labs.models import Blob
from pozzolan.concrete.likeness import did_you_mean
from pozzolan.concrete.materials import AMOUNT_SUFFIX
from pozzolan.concrete.vocabulary import term_named
from pozzolan.errors import Refusal

if TYPE_CHECKING:
    from pozzolan.learn.model import Model as TrainedModel


class Unusable(Refusal):
    """A version whose file is pruned, damaged or unreadable. Rebuilding it is the one remedy."""

    def __init__(self, version: Version, why: str) -> None:
        remedy = "Rebuild it from its snapshot and recipe, on its page or with `pozzolan rebuild`."
        super().__init__(f"{version} cannot be used. {why} {remedy}")
        self.why = why


@dataclass(frozen=True, eq=False)
class Assessment:
    """All that is known of one mix. `curve` is None where age is no input."""

    answer: dict[str, object]
    contributions: pd.Series
    curve: pd.DataFrame | None
    nearest: pd.DataFrame


def trained_model(version: Version) -> "TrainedModel":
    if version.file is None:
        raise Unusable(version, "Its file was pruned.")
    try:
        return _load(version.project_id, version.file.sha256)
    except Refusal as refusal:
        raise Unusable(version, str(refusal).partition(". ")[0].rstrip(".") + ".") from None


def download(version: Version) -> bytes:
    """The model's file, which is a zip, with its model card put inside."""
    trained_model(version)
    assert version.file
    content = io.BytesIO(read_blob(version.file))
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr("MODEL_CARD.md", model_card(version))
    return content.getvalue()


def model_card(version: Version) -> str:
    return render_to_string("experiments/model_card.md", {"version": version, "target": version.model.target})


def unknown_names(version: Version, columns: Iterable[Hashable]) -> list[str]:
    """Columns that mean nothing in this project, and that a prediction would therefore pass over."""
    schema = trained_model(version).schema
    known = {*(column.name for column in schema.columns), *schema.ignored}
    # The model itself refuses an amount that it does not know.
    names = [
        n
        for n in map(str, columns)
        if n not in known and term_named(n.partition("@")[0]) is None and not n.endswith(AMOUNT_SUFFIX)
    ]
    kept = set(version.project.kept_columns.values_list("name", flat=True)) if names else set()
    return [name for name in names if name not in kept]


def require_known_names(version: Version, columns: Iterable[str]) -> None:
    if names := unknown_names(version, columns):
        inputs = trained_model(version).inputs
        raise Refusal(*(f"{name} is no name in this project.{did_you_mean(name, inputs)}" for name in names))


def assess(version: Version, row: pd.DataFrame) -> Assessment:
    from pozzolan.explain.context import curve_over_age, nearest_tests

    model = trained_model(version)
    answer = model.predict_table(row).iloc[0]
    if pd.isna(answer["prediction"]):
        raise Refusal(f"The model needs a value for: {answer['outside']}.")
    return Assessment(
        answer={str(name): value for name, value in answer.items()},
        contributions=model.explain_table(row).iloc[0],
        curve=curve_over_age(model, row),
        nearest=nearest_tests(model, read_tables(version.tables)["tests"], row),
    )


# By content, so that every process serves a new champion from its next request, with no cache to clear.
@lru_cache(maxsize=8)
def _load(project_id: int, sha256: str) -> "TrainedModel":
    from pozzolan.learn.modelfile import load_model  # Only a process that predicts pays for the learners' imports.

    return load_model(read_blob(Blob.objects.get(project=project_id, sha256=sha256)))
