"""A command for each table of quality control."""

from typing import Any

import click

from labs.models import Project
from labs.terminal import filled, print_table, project_option
from mixes.services.quality import TABLES, Question, Table, quality_table
from pozzolan.concrete.acceptance import RULES

_OPTIONS = {
    "property": click.option("--property", help="Such as rcpt_coulombs@56. Compressive strength, if left out."),
    "age_days": click.option("--age-days", type=float),
    "mix": click.option("--mix", help="Only this mix."),
    "lab": click.option("--lab", help="Only this lab's tests."),
    "rule": click.option("--rule", type=click.Choice(list(RULES)), help="Every rule, if left out."),
    "sigma_mpa": click.option("--sigma-mpa", type=float, help="An established standard deviation."),
}


def _command(kind: str, table: Table) -> click.Command:
    def show(project: Project, **options: Any) -> None:
        question = Question(**filled(options))
        print_table(quality_table(project, kind, question))

    for name in reversed(table.options):
        _OPTIONS[name](show)
    return click.command(kind, help=table.summary)(project_option(show))


quality = click.Group("quality", [_command(kind, table) for kind, table in TABLES.items()])
