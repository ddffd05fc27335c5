"""Commands that make and show rankings."""

from typing import Any

import click

from experiments.commands.outcomes import given, output_options, print_outcome, with_parameters
from experiments.models import Ranking
from experiments.services.ranking import all_tables, firmness_of, request_firmness, save_ranking
from experiments.storage import read_tables
from labs.access import OPERATOR
from labs.models import Project
from labs.terminal import find_numbered, pairs_option, print_rows, project_option, say
from pozzolan.decide.firmness import PARAMETERS
from pozzolan.decide.grey import ZETA
from worker.commands import run_with_progress

_REASONS_SHOWN = 10
_NUMBERS = ("nearest", "weights", "at_least", "at_most", "scale_from", "scale_to", "scatter_pct")


@click.command()
@project_option
@click.option("--maximize", multiple=True, metavar="NAME", help="A criterion, such as compressive_strength_mpa@28.")
@click.option("--minimize", multiple=True, metavar="NAME", help="A criterion, such as co2_kg_m3.")
@pairs_option("--nearest", metavar="NAME=TARGET", help="A criterion that is best at a target.")
@pairs_option("--weight", "weights", metavar="NAME=W", help="A criterion's weight, which is 1 if left out.")
@click.option("--weighting", default="given", help="Or entropy, for weights from the data.")
@click.option("--zeta", default=ZETA, show_default=True, help="The distinguishing coefficient.")
@pairs_option("--at-least", help="A hard limit.")
@pairs_option("--at-most", help="A hard limit.")
@pairs_option("--scale-from", help="Fix the low end of a criterion's scale.")
@pairs_option("--scale-to", help="Fix the high end of a criterion's scale.")
@pairs_option("--scatter-pct", help="One specimen's coefficient of variation.")
@pairs_option("--service-life", help="A parameter of initiation_years, as in cover_mm=40.")
@pairs_option("--where", help="Only these results, as in specimen_shape=cube.")
@click.option("--fill", is_flag=True, help="Let champions predict what a mix lacks.")
@click.option("--model", "models", multiple=True, help="Which champions, if several predict one property.")
@click.option("--name", default="", help="The name to save it under.")
@output_options
def rank(project: Project, table: str, as_json: bool, **asked: Any) -> None:
    asked |= {key: {name: click.FLOAT(text) for name, text in asked[key].items()} for key in _NUMBERS}
    _show(save_ranking(project=project, **asked, actor=OPERATOR), table, as_json)


@click.command()
@click.argument("number", metavar="[RANKING]", type=int, required=False)
@project_option
@click.option("--rerun", is_flag=True, help="Run it again on today's data.")
@output_options
def rankings(number: int | None, project: Project, rerun: bool, table: str, as_json: bool) -> None:
    if number is None:
        rows = project.rankings.values("id", "name", "winner", "mixes", "data_revision", "created_at")
        return print_rows(rows, as_json=as_json)
    ranking = _find(project, number)
    return _show(save_ranking(project=project, **ranking.asked, actor=OPERATOR) if rerun else ranking, table, as_json)


@click.argument("number", metavar="RANKING", type=int)
@project_option
@output_options
def _firmness(number: int, project: Project, table: str, as_json: bool, **options: Any) -> None:
    ranking = _find(project, number)
    if given(options) or firmness_of(ranking) is None:
        run_with_progress(request_firmness(ranking=ranking, **given(options), queue=False, actor=OPERATOR))
    firm = firmness_of(ranking)
    assert firm
    print_outcome(firm, read_tables(firm.tables), table, as_json)


firmness = click.command("firmness")(with_parameters(_firmness, PARAMETERS))


def _find(project: Project, number: int) -> Ranking:
    return find_numbered(project, Ranking.objects.all(), number, "rankings")


def _show(ranking: Ranking, table: str, as_json: bool) -> None:
    tables, firm = all_tables(ranking), firmness_of(ranking)
    print_outcome(ranking, tables, table, as_json)
    for row in tables["left_out"].head(_REASONS_SHOWN).itertuples():
        say(f"Left out {row.mix}: {row.reason}")
    for finding in firm.findings if firm else [f"`pozzolan firmness {ranking.pk}` says how firm it is."]:
        say(finding)
    say(f"This is ranking {ranking.pk}.")
