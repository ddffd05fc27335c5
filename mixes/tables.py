"""A project's records as the library's tables."""

from collections.abc import Iterable

import pandas as pd
from django.db.models import QuerySet

from labs.listing import distinct_texts
from labs.models import Project
from mixes.frames import frame_of
from mixes.models import Mix, Result
from pozzolan.concrete.materials import Material
from pozzolan.concrete.records import MIX_FIELDS, RESULT_FIELDS
from pozzolan.concrete.table import aligned, in_order, mix_table, result_table

_IDS_AT_ONCE = 20_000  # SQLite takes up to 32,766 values.
_MIX_COLUMNS = {name: name for name in MIX_FIELDS} | {"mix": "code", "mix_lab": "lab__name"}
_RESULT_COLUMNS = {name: name for name in RESULT_FIELDS} | {"lab": "lab__name"}


def mix_records(mixes: QuerySet[Mix]) -> pd.DataFrame:
    return frame_of(mixes, _MIX_COLUMNS)


def mix_records_at(mix_ids: Iterable[int]) -> pd.DataFrame:
    ids = sorted(mix_ids)
    parts = (ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids) or 1, _IDS_AT_ONCE))
    return pd.concat(mix_records(Mix.objects.filter(pk__in=part)) for part in parts)


def result_records(results: QuerySet[Result], **more_columns: str) -> pd.DataFrame:
    return frame_of(results, _RESULT_COLUMNS | more_columns)


def project_table(project: Project, **result_filter: object) -> pd.DataFrame:
    """One row a result, indexed by id, as of the `data_revision` that `project` holds: later writes do not leak in."""
    return table_of(Result.objects.as_of(project).filter(**result_filter))


def table_of(results: QuerySet[Result]) -> pd.DataFrame:
    records = result_records(results)
    # By their ids, since a subquery would go through the results again.
    return result_table(mix_records_at(records["mix_id"].unique().tolist()), records)


def whole_table(project: Project) -> pd.DataFrame:
    """Every result, and then each mix that has none, under the negative of its id."""
    mixes, results = mix_records(Mix.objects.as_of(project)), result_records(Result.objects.as_of(project))
    untested = mixes[~mixes.index.isin(results["mix_id"])]
    if untested.empty:
        return result_table(mixes, results) if len(results) else pd.DataFrame(columns=["mix", "mix_lab"])
    parts = [result_table(mixes, results), untested_table(untested)]
    columns = in_order(*(part.columns for part in parts))
    return pd.concat([aligned(part, columns) for part in parts])


def untested_table(mixes: pd.DataFrame) -> pd.DataFrame:
    source = mixes[["source"]].mask(mixes[["source"]] == "").dropna(axis=1, how="all")
    return mix_table(mixes).join(source).set_axis(-mixes.index)


def materials_of(project: Project) -> list[Material]:
    return [material.for_library() for material in project.materials.all()]


def properties_of(project: Project) -> list[str]:
    return distinct_texts(Result.objects.filter(project=project).current(), "property")
