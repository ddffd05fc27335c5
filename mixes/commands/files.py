"""Commands that move spreadsheets in and out."""

import sys
from pathlib import Path
from typing import IO, Any

import click
import pandas as pd
from django.db import transaction

from labs.access import DEFAULT_LAB, OPERATOR
from labs.models import Project
from labs.projects import create_project, project_named
from labs.terminal import (
    F,
    find_numbered,
    json_option,
    pairs_option,
    print_json,
    print_rows,
    print_table,
    project_option,
    say,
)
from mixes.exports import export_csv
from mixes.services import imports
from mixes.services.examining import Examination, File, examine
from mixes.tables import whole_table
from pozzolan.errors import Refusal
from pozzolan.sheets import Options, write_csv, write_xlsx
from pozzolan.sheets import template as blank_template
from pozzolan.wording import counted
from worker.commands import queue_option, report_queued, run_with_progress

output_option = click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.csv|.xlsx", help="Write to a file."
)


def file_options(command: F) -> F:
    """The file, and how to read it."""
    for option in [
        pairs_option("--set", "values", help="A value for every row."),
        pairs_option("--map", "mapping", metavar="HEADER=NAME", help="What a column means, or ignore, keep or input."),
        click.option("--sheet", default="", help="The sheet of a workbook."),
        click.argument("file", type=click.File("rb")),
    ]:
        command = option(command)
    return command


def write_table(table: pd.DataFrame, output: Path | None) -> None:
    if output is None:
        return print_table(table)
    if output.suffix.lower() not in {".csv", ".xlsx"}:
        raise Refusal(f"{output.name} must end in .csv or .xlsx.")
    output.write_bytes(write_xlsx(table) if output.suffix.lower() == ".xlsx" else "".join(write_csv(table)).encode())
    return say(f"Wrote {len(table):,} rows to {output}.")


@click.command("import")
@file_options
@click.option("--project", "project_name", required=True, help="Created if it is missing.")
@click.option("--lab", default=DEFAULT_LAB, show_default=True, help="Whose results these are.")
@click.option("--skip", multiple=True, metavar="CELL|ROW", help="Leave out a cell (F14) or a row (14).")
@click.option("--scale-to-cubic-metre", is_flag=True, help="The amounts are batch masses: scale them to kg/m3.")
@click.option("--accept-corrections", is_flag=True, help="Let changed values supersede the stored ones.")
@click.option("--skip-lookalikes", is_flag=True, help="Leave out results that the project seems to have already.")
@click.option("--dry-run", is_flag=True, help="Show how the file is read, and store nothing.")
@queue_option
@json_option
def import_file(file: IO[bytes], project_name: str, dry_run: bool, queue: bool, as_json: bool, **options: Any) -> None:
    given, project = File.read(file, Options(**options)), project_named(project_name)
    examination = examine(project=project, file=given, actor=OPERATOR)
    if as_json and (dry_run or examination.problems):
        print_json(examination.report())
    elif dry_run:
        print_table(_columns(examination))
    for notice in examination.reading.notices + examination.plan.notices:
        say(f"Note: {notice.for_terminal}")
    examination.require_sound()
    if dry_run:
        return say(f"Would store {_summary(examination.report())}")

    with transaction.atomic():
        project = project_named(project_name) or create_project(name=project_name, actor=OPERATOR)
        draft = imports.save_draft(project=project, file=given, actor=OPERATOR)
        job = imports.accept(draft=draft, queue=queue, actor=OPERATOR)
    if queue:
        return report_queued(job, as_json=as_json)
    run_with_progress(job, imports.import_work(examination))
    draft.refresh_from_db()
    if as_json:
        print_json({"import": draft.pk} | draft.report)
    return say(f"Import {draft.pk} stored {_summary(draft.report)}")


def _columns(examination: Examination) -> pd.DataFrame:
    columns = pd.DataFrame(examination.reading.columns)
    shown = columns.reindex(columns=["letter", "header", "status", "meaning", "unit", "note"])
    return shown.assign(samples=[" | ".join(column.samples) for column in examination.reading.columns])


def _summary(report: dict[str, Any]) -> str:
    stored = f" Already there: {counted(report['already_stored'], 'result')}." if report["already_stored"] else ""
    return f"{counted(report['results'], 'new result')} and {counted(report['mixes'], 'new mix')}.{stored}"


@click.command("imports")
@project_option
@json_option
def list_imports(project: Project, as_json: bool) -> None:
    rows = [
        {"import": i.pk, "file": i.filename, "status": i.status, "results": i.report.get("results"), "at": i.created_at}
        for i in project.imports.all()
    ]
    print_rows(rows, as_json=as_json)


@click.command()
@click.argument("number", metavar="IMPORT", type=int)
@project_option
@click.option("--reason", default="")
def undo(number: int, project: Project, reason: str) -> None:
    upload = find_numbered(project, project.imports.all(), number, "imports")
    imports.undo(upload=upload, reason=reason, actor=OPERATOR)
    say(f"Undid the import of {upload}.")


@click.command()
@project_option
@output_option
def export(project: Project, output: Path | None) -> None:
    if sys.stdout.isatty() if output is None else output.suffix.lower() != ".csv":
        return write_table(whole_table(project), output)
    lines = export_csv(project)
    with click.open_file(output or "-", "wb", atomic=output is not None) as file:
        return file.writelines(line.encode() for line in lines)


@click.command()
@output_option
def template(output: Path | None) -> None:
    write_table(blank_template(), output)
