"""What the API says of a saved study, ranking or explanation."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from django.http import Http404
from rest_framework import serializers
from rest_framework.response import Response

from experiments.api.lineage import DerivedSerializer
from experiments.models import Analysis, Explanation, Firmness
from experiments.storage import read_tables
from labs.rest.views import records
from pozzolan.studies.parameters import Parameter

OUTCOME_FIELDS = ["parameters", "findings", "cautions"]
AllTables = dict[str, list[dict[str, Any]] | None]
MAX_INCLUDED_ROWS = 10_000


def all_records(tables: Mapping[str, pd.DataFrame]) -> AllTables:
    """A long table is null, and never cut short. It comes whole from an address of its own."""
    return {name: records(table) if len(table) <= MAX_INCLUDED_ROWS else None for name, table in tables.items()}


def whole_outcome(saved: Explanation | Firmness) -> Response:
    return Response(
        {name: getattr(saved, name) for name in OUTCOME_FIELDS} | {"tables": all_records(read_tables(saved.tables))}
    )


def one_table(tables: Mapping[str, pd.DataFrame], name: str) -> Response:
    if name not in tables:
        raise Http404(f"There is no table {name}. There are: {', '.join(tables)}.")
    return Response(tables[name])


def parameter_list(parameters: Iterable[Parameter]) -> list[dict[str, Any]]:
    return [{key: getattr(each, key) for key in ("name", "label", "kind", "default", "help")} for each in parameters]


SUMMARY_FIELDS = ["id", *OUTCOME_FIELDS, *DerivedSerializer.Meta.fields]
DETAIL_FIELDS = ["titles", "materials", "versions", "tables"]


class AnalysisSerializer(DerivedSerializer):
    """One on its own, which has more than one in a list."""

    versions = serializers.ListField(source="versions.all", child=serializers.CharField())
    tables = serializers.SerializerMethodField()

    def get_tables(self, analysis: Analysis) -> AllTables:
        return all_records(read_tables(analysis.tables))
