"""Which of a project's results a model trains on."""

from dataclasses import asdict, dataclass, field, replace

import pandas as pd

from experiments.storage import Frozen
from labs.models import Project
from mixes.tables import project_table
from pozzolan.concrete.vocabulary import is_property
from pozzolan.learn.dataset import TrainingSet, chosen_results, training_results, training_set


@dataclass(frozen=True)
class Selection:
    """`extra_inputs` are those beyond the vocabulary's: kept columns, and measured properties."""

    where: dict[str, list[str]] = field(default_factory=dict)
    extra_inputs: list[str] = field(default_factory=list)
    include_exposed: bool = False

    @property
    def measured_properties(self) -> list[str]:
        return [base for name in self.extra_inputs if is_property(base := name.partition("@")[0])]

    def applied_to(self, table: pd.DataFrame, target: str) -> TrainingSet:
        return training_set(table, target, **asdict(self))

    def results_in(self, table: pd.DataFrame, target: str) -> pd.DataFrame:
        """However few they are."""
        return chosen_results(table, target, self.where, self.include_exposed)


def freeze(project: Project, target: str, selection: Selection) -> tuple[Selection, Frozen]:
    """The selection with the project's own inputs added, and the results that it picks today."""
    table = project_table(project, property__in=[target, *selection.measured_properties])
    of_target = table[table[target].notna()] if target in table else table
    marked = project.kept_columns.filter(is_input=True).values_list("name", flat=True)
    known = [name for name in marked if name in table and of_target[name].notna().any()]
    selection = replace(selection, extra_inputs=list(dict.fromkeys([*selection.extra_inputs, *known])))
    chosen = training_results(table, target, **asdict(selection))
    is_used = table.index.isin(chosen.index) | table[target].isna()
    return selection, Frozen.of(table[is_used])
