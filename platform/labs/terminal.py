"""What the commands share: the project option, `NAME=VALUE` options, and how tables and messages are printed."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet

from labs.access import M, within
from labs.models import Project
from labs.projects import project_named
from pozzolan.errors import Refusal

if TYPE_CHECKING:
    import pandas as pd

F = TypeVar("F", bound=Callable[..., Any])


def _existing_project(context: click.Context, option: click.Parameter, name: str) -> Project:
    if project := project_named(name):
        return project
    known = ", ".join(Project.objects.values_list("slug", flat=True))
    raise Refusal(f"There is no project named {name}. " + (f"There are: {known}." if known else "Import a file first."))


def split_pairs(option: str, pairs: Sequence[str], *, at_last: bool = False) -> dict[str, str]:
    """`at_last` is for pairs whose left side may itself hold an equals sign, as a header may."""
    parts = [pair.rpartition("=") if at_last else pair.partition("=") for pair in pairs]
    if faulty := [pair for pair, (name, equals, _) in zip(pairs, parts, strict=True) if not (name and equals)]:
        raise Refusal(f"{option} takes NAME=VALUE, not {faulty[0]}.")
    return {name: value for name, _, value in parts}


def _as_dictionary(context: click.Context, option: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    return split_pairs(option.opts[0], pairs, at_last=option.name == "mapping")


project_option = click.option("--project", required=True, callback=_existing_project, help="Its name or address.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def pairs_option(*names: str, metavar: str = "NAME=VALUE", help: str) -> Callable[[F], F]:
    return click.option(*names, metavar=metavar, multiple=True, callback=_as_dictionary, help=help)


def filled(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without the options that were left out."""
    return {name: value for name, value in values.items() if value is not None}


def find_numbered(project: Project, rows: QuerySet[M], number: int, listed_by: str) -> M:
    if found := within(project, rows).filter(pk=number).first():
        return found
    raise Refusal(f"{project} has no {rows.model._meta.verbose_name} {number}. `pozzolan {listed_by}` lists them.")


def say(message: object) -> None:
    click.echo(message, err=True)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2, cls=DjangoJSONEncoder))


def print_table(table: "pd.DataFrame") -> None:
    """Aligned for a person, and as unrounded CSV for a program."""
    from pozzolan.sheets import write_csv  # Commands that print no table do not pay for pandas.

    if sys.stdout.isatty():
        click.echo(table.to_string(index=False, na_rep="", float_format="{:.5g}".format) if len(table) else "None.")
    else:
        sys.stdout.buffer.writelines(chunk.encode() for chunk in write_csv(table))


def print_rows(rows: Iterable[Mapping[str, Any]], *, as_json: bool = False) -> None:
    listed = [dict(row) for row in rows]
    if as_json:
        print_json(listed)
    else:
        import pandas as pd

        print_table(pd.json_normalize(listed))
