"""Commands for single materials, mixes and results. Values are given as NAME=VALUE, in the vocabulary."""

from collections.abc import Iterable
from typing import Any

import click
from django.db import transaction

from labs.access import DEFAULT_LAB, OPERATOR, within
from labs.models import Project
from labs.projects import add_lab
from labs.terminal import filled, find_numbered, json_option, print_rows, print_table, project_option, say
from mixes.commands.values import pairs_argument, reason_option, values_of
from mixes.models import Material, Mix, Result
from mixes.services.materials import OXIDE_NAMES, save_material, set_input
from mixes.services.mixes import create_mix, find_mix, update_mix
from mixes.services.results import correct_result, log_result, void_result
from mixes.tables import mix_records, result_records
from pozzolan.concrete.materials import AMOUNT_SUFFIX
from pozzolan.concrete.records import MIX_FIELDS, RESULT_CONDITIONS
from pozzolan.concrete.table import mix_table
from pozzolan.errors import Refusal

_lab = click.option("--lab", default=DEFAULT_LAB, show_default=True)
_MIX_FIELDS = set(MIX_FIELDS) - {"mix", "mix_lab", "amounts", "attributes"}
_RESULT_FIELDS = {"value", *RESULT_CONDITIONS} - {"lab"}


def _take(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: values.pop(name) for name in list(names) if name in values}


@click.group()
def material() -> None:
    pass


@material.command("list")
@project_option
@json_option
def list_materials(project: Project, as_json: bool) -> None:
    """List a project's materials."""
    print_rows(project.materials.values("name", *Material.CONSTANTS, "oxides"), as_json=as_json)


@material.command("set")
@click.argument("name")
@pairs_argument
@project_option
def set_material(name: str, pairs: tuple[str, ...], project: Project) -> None:
    """Add a material or change it, as in: material set cement co2_kg_per_kg=0.85 cost_per_kg=0.12."""
    values = values_of(pairs)
    constants, oxides = _take(values, Material.CONSTANTS), _take(values, OXIDE_NAMES)
    if values:
        raise Refusal(
            f"A material has no {', '.join(values)}. It has: {', '.join([*Material.CONSTANTS, *OXIDE_NAMES])}."
        )
    stored = project.materials.filter(name=name).first()
    oxides = filled((stored.oxides if stored else {}) | oxides)
    save_material(project=project, name=name, **constants, oxides=oxides, actor=OPERATOR)


@click.group()
def column() -> None:
    pass


@column.command("list")
@project_option
@json_option
def list_columns(project: Project, as_json: bool) -> None:
    """List the columns kept beyond the vocabulary."""
    print_rows(project.kept_columns.values("name", "is_input"), as_json=as_json)


@column.command("set")
@click.argument("name")
@click.option("--input/--no-input", "is_input", required=True, default=None)
@project_option
def set_column(name: str, is_input: bool, project: Project) -> None:
    """Say whether models use a kept column."""
    kept = project.kept_columns.filter(name=name).first()
    if kept is None:
        raise Refusal(f"{project} keeps no column {name}. `pozzolan column list` lists them.")
    set_input(column=kept, is_input=is_input, actor=OPERATOR)


@click.group()
def mix() -> None:
    pass


@mix.command("list")
@project_option
def list_mixes(project: Project) -> None:
    """List a project's mixes."""
    print_table(mix_table(mix_records(within(project, Mix.objects.current()))))


@mix.command("add")
@click.argument("code")
@pairs_argument
@project_option
@_lab
def add_mix(code: str, pairs: tuple[str, ...], project: Project, lab: str) -> None:
    """Add a mix, as in: mix add C30 cement_kg_m3=350 water_kg_m3=175."""
    with transaction.atomic():
        add_lab(project=project, name=lab, actor=OPERATOR)
        create_mix(project=project, code=code, lab=lab, **_as_mix(values_of(pairs), Mix()), actor=OPERATOR)


@mix.command("set")
@click.argument("code")
@pairs_argument
@project_option
@_lab
@click.option("--reason", default="", help="Needed once the mix has results.")
def set_mix(code: str, pairs: tuple[str, ...], project: Project, lab: str, reason: str) -> None:
    """Change a mix. NAME= with no value removes it."""
    stored = find_mix(project, code, preferred_lab=lab)
    update_mix(mix=stored, reason=reason, **_as_mix(values_of(pairs), stored), actor=OPERATOR)


def _as_mix(values: dict[str, Any], stored: Mix) -> dict[str, Any]:
    fields, amounts = _take(values, _MIX_FIELDS), _take(values, (n for n in values if n.endswith(AMOUNT_SUFFIX)))
    return fields | {"amounts": stored.amounts | amounts, "attributes": filled(stored.attributes | values)}


@click.group()
def result() -> None:
    pass


@result.command("list")
@project_option
@click.option("--mix", "code", help="Only this mix's.")
def list_results(project: Project, code: str | None) -> None:
    """List current results with their ids."""
    results = within(project, Result.objects.current())
    records = result_records(results.filter(mix__code=code) if code else results, mix="mix__code")
    print_table(records[["mix", "property", "value", "age_days", "lab", "batch", "specimen"]].reset_index())


@result.command("add")
@click.argument("code", metavar="MIX")
@click.argument("name", metavar="PROPERTY")
@click.argument("value", type=float)
@pairs_argument
@project_option
@_lab
@click.option("--mix-lab", default="", help="Whose mix it is, when several labs share the code.")
def add_result(
    code: str, name: str, value: float, pairs: tuple[str, ...], project: Project, lab: str, mix_lab: str
) -> None:
    """Log a result and print its id, as in: result add C30 compressive_strength_mpa 38.5 age_days=28."""
    stored, details = find_mix(project, code, mix_lab=mix_lab, preferred_lab=lab), values_of(pairs)
    fields = _take(details, _RESULT_FIELDS) | {"property": name, "value": value}
    with transaction.atomic():
        add_lab(project=project, name=lab, actor=OPERATOR)
        click.echo(log_result(mix=stored, lab=lab, **fields, details=filled(details), actor=OPERATOR).pk)


@result.command()
@click.argument("number", metavar="ID", type=int)
@pairs_argument
@project_option
@reason_option
def correct(number: int, pairs: tuple[str, ...], project: Project, reason: str) -> Result:
    """Supersede a result and print the new id, as in: result correct 17 value=35.8 --reason typo."""
    stored, values = find_result(project, number), values_of(pairs)
    fields = _take(values, _RESULT_FIELDS)
    fields["details"] = filled(stored.details | values)
    click.echo(correct_result(result=stored, reason=reason, **fields, actor=OPERATOR).pk)
    return stored


@result.command()
@click.argument("number", metavar="ID", type=int)
@project_option
@reason_option
def void(number: int, project: Project, reason: str) -> Result:
    """Void a result."""
    voided = void_result(result=find_result(project, number), reason=reason, actor=OPERATOR)
    say(f"Voided {voided}.")
    return voided


def find_result(project: Project, number: int) -> Result:
    return find_numbered(project, Result.objects.published(), number, "result list")
