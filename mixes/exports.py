"""A project's export. As CSV, it needs no more memory for a large project than for a small one."""

import tempfile
from collections.abc import Iterator
from typing import IO

import pandas as pd
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponseBase

from labs.models import Project
from labs.web.downloads import csv_download, table_download
from mixes.models import Mix, Result
from mixes.tables import mix_records, table_of, untested_table, whole_table
from pozzolan.concrete.table import aligned, in_order
from pozzolan.sheets import write_csv

CHUNK_ROWS = 50_000


def export_download(project: Project, extension: str) -> HttpResponseBase:
    if extension == "csv":
        return csv_download(export_csv(project), project.slug)
    return table_download(whole_table(project), project.slug, extension)


def export_csv(project: Project) -> Iterator[str]:
    """The same rows as `whole_table`. The header needs every chunk's columns, so the chunks first wait on disk."""
    waiting: list[IO[bytes]] = []
    names = ["mix", "mix_lab"]
    for chunk in _chunks(project):
        waiting.append(file := tempfile.TemporaryFile())  # noqa: SIM115 - Closed once it has been sent.
        chunk.to_feather(file, compression="lz4")
        names = in_order(names, chunk.columns)
    return _lines(waiting, names)


def _chunks(project: Project) -> Iterator[pd.DataFrame]:
    results = Result.objects.as_of(project)
    mixes = Mix.objects.as_of(project)
    for some in _slices(results):
        if not (table := table_of(some)).empty:
            yield table
    for some in _slices(mixes.filter(~Exists(results.filter(mix=OuterRef("pk"))))):
        if not (records := mix_records(some)).empty:
            yield untested_table(records)


def _slices(rows: QuerySet) -> Iterator[QuerySet]:
    last = 0
    while end := rows.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[CHUNK_ROWS - 1 :].first():
        yield rows.filter(pk__gt=last, pk__lte=end)
        last = end
    yield rows.filter(pk__gt=last)


def _lines(waiting: list[IO[bytes]], columns: list[str]) -> Iterator[str]:
    yield (header := "".join(write_csv(pd.DataFrame(columns=columns))))
    for file in waiting:
        with file:
            file.seek(0)
            yield "".join(write_csv(aligned(pd.read_feather(file), columns))).removeprefix(header)
