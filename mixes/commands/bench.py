"""Commands for batches and specimens, which are named by their codes."""

import shlex
from dataclasses import asdict, fields
from datetime import date
from typing import Any

import click
from django.db import transaction

from labs.access import DEFAULT_LAB, OPERATOR, within
from labs.models import Project
from labs.projects import add_lab, find_lab
from labs.terminal import filled, json_option, print_rows, project_option, say
from mixes.commands.values import pairs_argument, reason_option, values_of
from mixes.models import Batch, Result, Specimen
from mixes.services import batches, bench
from mixes.services.bench_history import batch_history, specimen_history
from mixes.services.due import due_specimens
from mixes.services.mixes import find_mix
from pozzolan.concrete.vocabulary import TERMS
from pozzolan.errors import Refusal


def _as_date(context: click.Context, option: click.Parameter, moment: Any) -> date | None:
    return moment and moment.date()


def _date_option(name: str, **options: Any) -> Any:
    return click.option(name, type=click.DateTime(["%Y-%m-%d"]), callback=_as_date, **options)


_batch = click.argument("batch_code", metavar="BATCH")
_specimen = click.argument("code", metavar="SPECIMEN")
_lab = click.option("--lab", default="", help="Needed when several labs have a batch with that code.")
_confirm = click.option("--confirm", "confirmed", is_flag=True, help="Store it even though it is queried.")


@click.group()
def batch() -> None:
    pass


@batch.command()
@click.argument("mix_code", metavar="MIX")
@pairs_argument
@project_option
@click.option("--lab", default=DEFAULT_LAB, show_default=True)
@click.option("--mix-lab", default="", help="Whose mix it is, when several labs share the code.")
@click.option("--code", default="", help="The lab's next code, if left out.")
@_date_option("--cast-date", help="Today, if left out.")
@click.option(
    "--specimens",
    multiple=True,
    help="Like specimens, as in 'count=3 ages_days=7,28 specimen_shape=cube specimen_size_mm=150'. "
    "Repeat it for other kinds. The lab's last set, if left out.",
)
@json_option
def cast(
    mix_code: str,
    pairs: tuple[str, ...],
    project: Project,
    lab: str,
    mix_lab: str,
    specimens: tuple[str, ...],
    as_json: bool,
    **values: Any,
) -> None:
    """Cast a batch and list its specimens, as in: batch cast C30 slump_mm=80."""
    mix = find_mix(project, mix_code, mix_lab=mix_lab, preferred_lab=lab)
    values |= {"specimen_set": [_group(text) for text in specimens] or None, "fresh": filled(values_of(pairs))}
    with transaction.atomic():
        add_lab(project=project, name=lab, actor=OPERATOR)
        new = batches.cast_batch(mix=mix, lab=lab, **values, actor=OPERATOR)
    _print_specimens(Specimen.objects.with_status().filter(batch=new).order_by("pk"), as_json)


@batch.command("list")
@project_option
@json_option
def list_batches(project: Project, as_json: bool) -> None:
    """List a project's batches."""
    found = project.batches.order_by("pk").values_list("code", "mix__code", "lab__name", "cast_date")
    print_rows([dict(zip(("batch", "mix", "lab", "cast_date"), row, strict=True)) for row in found], as_json=as_json)


@batch.command()
@_batch
@project_option
@_lab
@json_option
def show(as_json: bool, **named: Any) -> None:
    """List a batch's specimens, with their status and results."""
    _print_specimens(Specimen.objects.with_status().filter(batch=_find_batch(**named)).order_by("pk"), as_json)


@batch.command()
@_batch
@project_option
@_lab
@_date_option("--cast-date", required=True)
@reason_option
def redate(cast_date: date, reason: str, **named: Any) -> None:
    """Correct a batch's cast date."""
    batches.redate_batch(batch=_find_batch(**named), cast_date=cast_date, reason=reason, actor=OPERATOR)


@batch.command("write-off")
@_batch
@project_option
@_lab
@reason_option
def write_off_batch(reason: str, **named: Any) -> None:
    """Write off the specimens that are still waiting."""
    batches.write_off_batch(batch=_find_batch(**named), reason=reason, actor=OPERATOR)


@batch.command()
@_batch
@click.argument("code", metavar="[SPECIMEN]", default="")
@project_option
@_lab
@json_option
def history(code: str, as_json: bool, **named: Any) -> None:
    """Show what has happened to a batch, or to one of its specimens."""
    events = specimen_history(_find_specimen(code, **named)) if code else batch_history(_find_batch(**named))
    print_rows([asdict(event) for event in events], as_json=as_json)


@click.group()
def specimen() -> None:
    pass


@specimen.command()
@project_option
@click.option("--lab", default="", help="Every lab's, if left out.")
@click.option("--days-ahead", type=click.IntRange(0, 36_500), default=0, help="Also those due within so many days.")
@json_option
def due(project: Project, lab: str, days_ahead: int, as_json: bool) -> None:
    """List the specimens that are due or overdue."""
    _print_specimens(due_specimens(project, lab and find_lab(project, lab).name, days_ahead=days_ahead), as_json)


@specimen.command("test")
@_batch
@_specimen
@pairs_argument
@project_option
@_lab
@_date_option("--test-date", help="Today, if left out.")
@_confirm
def record(pairs: tuple[str, ...], test_date: date | None, confirmed: bool, **named: Any) -> None:
    """Store a result from its readings and print its id, as in: specimen test B001 4 load_kn=675."""
    asked: dict[str, Any] = {"readings": filled(values_of(pairs)), "test_date": test_date, "confirmed": confirmed}
    _print_result(bench.record_test(specimen=_find_specimen(**named), **asked, actor=OPERATOR))


@specimen.command()
@_batch
@_specimen
@pairs_argument
@project_option
@_lab
@_date_option("--test-date")
@_confirm
@reason_option
def correct(pairs: tuple[str, ...], test_date: date | None, confirmed: bool, reason: str, **named: Any) -> None:
    """Correct a result by its readings, and print the new id."""
    asked: dict[str, Any] = {"readings": filled(values_of(pairs)), "test_date": test_date, "confirmed": confirmed}
    _print_result(bench.correct_test(specimen=_find_specimen(**named), **asked, reason=reason, actor=OPERATOR))


@specimen.command("write-off")
@_batch
@_specimen
@project_option
@_lab
@reason_option
def write_off(reason: str, **named: Any) -> None:
    """Take a lost or spoiled specimen off the due list."""
    batches.write_off(specimen=_find_specimen(**named), reason=reason, actor=OPERATOR)


@specimen.command()
@_batch
@_specimen
@project_option
@_lab
@reason_option
def reinstate(reason: str, **named: Any) -> None:
    """Put back a specimen that was written off."""
    batches.reinstate(specimen=_find_specimen(**named), reason=reason, actor=OPERATOR)


def _group(text: str) -> batches.SpecimenGroup:
    names = [field.name for field in fields(batches.SpecimenGroup)]
    needed = ["count", "ages_days", "specimen_shape", "specimen_size_mm"]
    try:
        values = filled(values_of(shlex.split(text)))
        if values.keys() - names or needed - values.keys():
            raise Refusal(f"--specimens needs {', '.join(needed)}. It takes only: {', '.join(names)}.")
        values["ages_days"] = [float(age) for age in str(values["ages_days"]).split(",")]
        values["count"] = int(str(values["count"]).removesuffix(".0"))
    except Refusal:
        raise
    except ValueError:
        raise Refusal(f"--specimens takes a whole count, and ages as in ages_days=7,28, not: {text}") from None
    return batches.SpecimenGroup(**values)


def _find_batch(batch_code: str, project: Project, lab: str) -> Batch:
    found = [each for each in project.batches.filter(code=batch_code) if lab in {"", each.lab.name}]
    if not found:
        raise Refusal(f"{lab or project} has no batch {batch_code}. `pozzolan batch list` lists them.")
    if len(found) > 1:
        labs = ", ".join(each.lab.name for each in found)
        raise Refusal(f"Several labs have a batch {batch_code}. Set --lab to one of: {labs}.")
    return found[0]


def _find_specimen(code: str, batch_code: str, project: Project, lab: str) -> Specimen:
    specimens = within(project, Specimen.objects.filter(batch=_find_batch(batch_code, project, lab)))
    if found := specimens.filter(code=code).first():
        return found
    raise Refusal(f"{batch_code} has no specimen {code}. `pozzolan batch show` lists them.")


def _print_specimens(specimens: Any, as_json: bool) -> None:
    codes = {"mix": "batch__mix__code", "lab": "batch__lab__name", "batch": "batch__code", "specimen": "code"}
    own = [*Specimen.KIND, "age_days", "due_date", "status", "value"]
    rows = specimens.values_list(*codes.values(), *own)
    print_rows([dict(zip([*codes, *own], row, strict=True)) for row in rows], as_json=as_json)


def _print_result(result: Result) -> None:
    say(f"Stored {TERMS[result.property].show(result.value)} at {result.age_days:g} days.")
    click.echo(result.pk)
