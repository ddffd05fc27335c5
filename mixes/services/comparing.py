"""The stored mixes and results that a file is compared with. A small file reads little of a large project."""

import numpy as np
import pandas as pd
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Floor

from labs.models import Project
from mixes.frames import frame_of
from mixes.models import Mix, Result, Revision
from mixes.tables import mix_records, mix_records_at, result_records
from pozzolan.sheets import Reading
from pozzolan.sheets.planning import may_be_named
from pozzolan.sheets.repeats import LOOKALIKE_DECIMALS

# Of a file's results, and of the mixes that it may name. Past this, reading everything is about as quick.
FEW = 5_000
_BY_HAND = [Revision.Action.VOID, Revision.Action.CORRECT]


def stored_for(reading: Reading, project: Project | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """With imported results that were since voided or corrected, so that the same file does not bring them back."""
    mixes = Mix.objects.as_of(project) if project else Mix.objects.none()
    results = Result.objects.filter(project=project, added__number__lte=project.data_revision if project else 0).filter(
        Q(retired=None) | Q(retired__action__in=_BY_HAND, origin__status="imported")
    )
    codes = frame_of(mixes, {"mix": "code"})["mix"]
    named = codes.index[may_be_named(reading, codes)]
    if max(len(named), len(reading.results)) > FEW:
        return mix_records(mixes), _records(results)
    stored = pd.concat([_records(results.filter(mix__in=named.tolist())), _records(_like(reading.results, results))])
    # The first mix is there so that the project is not taken for an empty one.
    ids = codes.index.intersection([*codes.index[:1], *named, *stored["mix_id"]])
    return mix_records_at(ids), stored[~stored.index.duplicated()]


def _like(given: pd.DataFrame, results: QuerySet[Result]) -> QuerySet[Result]:
    """At least those with the property, the age and about the value of one that is given."""
    steps = np.floor(given["value"].to_numpy(dtype=float) * 10**LOOKALIKE_DECIMALS)
    ages_days = given["age_days"].astype(float)
    at_age = Q(age_days=None)
    if ages_days.notna().any():
        at_age |= Q(age_days__range=(ages_days.min() * (1 - 1e-6), ages_days.max() * (1 + 1e-6)))
    return results.alias(step=Floor(F("value") * 10**LOOKALIKE_DECIMALS)).filter(
        at_age,
        property__in=given["property"].unique().tolist(),
        step__in=np.unique(np.add.outer(steps, [-1, 0, 1])).tolist(),
    )


def _records(results: QuerySet[Result]) -> pd.DataFrame:
    stored = result_records(results, import_id="origin_id", retired="retired_id", action="added__action")
    is_typed_in = stored.pop("action").isin(_BY_HAND)
    return stored.assign(
        import_id=stored["import_id"].astype(float).mask(is_typed_in), retired=stored["retired"].notna()
    )
