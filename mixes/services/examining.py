"""Reading a file against what a project holds, with nothing stored: what it means, what is new, and what is wrong."""

import json
from dataclasses import asdict, dataclass, replace
from typing import IO, Any

import pandas as pd

from labs.access import Actor
from labs.models import Project, Role
from mixes.models import HeaderMeaning
from mixes.services.comparing import stored_for
from pozzolan.concrete.table import result_table
from pozzolan.errors import Refusal
from pozzolan.sheets import Options, Plan, Problem, Reading, plan_import, read_sheet
from pozzolan.sheets.limits import MAX_FILE_BYTES

PREVIEW_ROWS = 15


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    options: Options

    @classmethod
    def read(cls, stream: IO[bytes], options: Options) -> "File":
        file = cls(stream.name, stream.read(MAX_FILE_BYTES + 1), options)
        if len(file.content) > MAX_FILE_BYTES:
            raise Refusal(f"The file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB. Split it.")
        return file


@dataclass(frozen=True, eq=False)
class Examination:
    options: Options
    reading: Reading
    plan: Plan
    problems: list[Problem]
    based_on_revision: int
    preview: pd.DataFrame

    @property
    def adds_something(self) -> bool:
        return not (self.plan.new_results.empty and self.plan.new_mixes.empty)

    def require_sound(self) -> None:
        if self.problems:
            raise Refusal(*(problem.for_terminal for problem in self.problems))

    def report(self) -> dict[str, Any]:
        """The same for the page, the API and `--json`."""
        plan = self.plan
        by_property = plan.new_results.groupby("property")["value"].agg(["count", "mean", "min", "max"])
        return {
            "sheet": self.reading.sheet,
            "sheets": self.reading.sheets,
            "columns": [asdict(column) for column in self.reading.columns],
            "problems": [_described(problem) for problem in self.problems],
            "notices": [_described(notice) for notice in self.reading.notices + plan.notices],
            "results": len(plan.new_results),
            "mixes": len(plan.new_mixes),
            "already_stored": int(plan.already_stored),
            "corrections": int(plan.corrections),
            "lookalikes": int(plan.lookalikes),
            "properties": by_property.reset_index().to_dict("records"),
            "preview": json.loads(self.preview.to_json(orient="split", index=False, double_precision=15)),
        }


def examine(*, project: Project | None, file: File, actor: Actor) -> Examination:
    """`project` is None when the import would create it."""
    options = file.options
    project = project and Project.objects.get(pk=project.pk)
    revision = project.data_revision if project else 0
    remembered = HeaderMeaning.objects.filter(project=project, lab__name=options.lab).values_list("header", "meaning")
    reading = read_sheet(file.content, file.name, replace(options, remembered=dict(remembered)))
    mixes, results = stored_for(reading, project)
    plan = plan_import(reading, mixes, results, options)
    problems = reading.problems + plan.problems + (_beyond_role(project, plan, options, actor) if project else [])
    return Examination(options, reading, plan, problems, revision, _preview(mixes, plan))


def labs_in(plan: Plan) -> set[str]:
    return {*plan.new_results["lab"].unique(), *plan.new_mixes["mix_lab"].unique()}


def _beyond_role(project: Project, plan: Plan, options: Options, actor: Actor) -> list[Problem]:
    if actor.may(Role.MANAGER, project):
        return []
    own = actor.lab_name_in(project)
    others = sorted((labs_in(plan) | {options.lab}) - {own})
    message = "The file has records of {}, and you are in {}. Only a manager may import for another lab."
    return [Problem(message.format(", ".join(others), own))] if others else []


def _preview(stored_mixes: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    results = plan.new_results.head(PREVIEW_ROWS)
    known = [mixes[mixes.index.isin(results["mix_id"])] for mixes in (stored_mixes, plan.new_mixes)]
    table = result_table(pd.concat(known), results)
    return table.drop(columns="mix_lab", errors="ignore")


def _described(problem: Problem) -> dict[str, Any]:
    choices = [asdict(choice) | {"argument": choice.argument} for choice in problem.choices]
    return {"text": str(problem), "cell": problem.cell, "row": problem.row, "choices": choices}
