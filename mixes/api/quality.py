"""The API for the tables of quality control."""

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labs.rest.serializers import ROWS, Serializer
from labs.rest.views import ProjectViewSet
from mixes.services.quality import TABLES, Question, quality_table
from pozzolan.concrete.acceptance import RULES

_TABLES = "\n".join(f"- `{kind}`: {table.summary} Takes {', '.join(table.options)}." for kind, table in TABLES.items())


class QuestionSerializer(Serializer):
    property = serializers.CharField(required=False, help_text="Compressive strength, if left out.")
    age_days = serializers.FloatField(required=False)
    mix = serializers.CharField(required=False, help_text="A mix's code.")
    lab = serializers.CharField(required=False, help_text="The lab that did the tests.")
    rule = serializers.ChoiceField(list(RULES), required=False)
    sigma_mpa = serializers.FloatField(required=False, help_text="An established standard deviation.")


class Quality(ProjectViewSet):
    @extend_schema(
        parameters=[OpenApiParameter("table", str, "path", enum=list(TABLES), description=_TABLES), QuestionSerializer],
        responses={200: ROWS},
    )
    def retrieve(self, request: Request, table: str) -> Response:
        """A whole table, worked out from the current results."""
        if table not in TABLES:
            raise Http404(f"There is no such table. There are: {', '.join(TABLES)}.")
        asked = QuestionSerializer(data={name: text for name, text in request.query_params.items() if name != "format"})
        asked.is_valid(raise_exception=True)
        return Response(quality_table(self.project, table, Question(**asked.validated_data)))
