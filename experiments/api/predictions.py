"""The API for predictions and their explanations."""

from contextlib import suppress
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.models import Model, Version
from experiments.services.registry import champion_to_serve, find_version
from experiments.services.serving import assess, require_known_names, trained_model
from labs.models import Role
from labs.rest.parsers import JSONParser
from labs.rest.serializers import ROWS, Serializer
from labs.rest.views import JSONRenderer, ProjectViewSet, records

MAX_ROWS_TO_PREDICT = 10_000
MAX_ROWS_TO_EXPLAIN = 200
Columns = dict[str, np.ndarray]


@extend_schema_field(ROWS)
class RowsField(serializers.Field):
    """A list of objects in the vocabulary. The model checks their values by column, which is far faster."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most

    def to_internal_value(self, data: Any) -> Columns:
        if not (isinstance(data, list) and 0 < len(data) <= self.most and set(map(type, data)) == {dict} and data[0]):
            raise serializers.ValidationError(f"Send a list of 1 to {self.most:,} objects, one for each mix and age.")
        if len(set(map(len, data))) == 1:
            with suppress(KeyError):
                return {name: _column(list(map(itemgetter(name), data))) for name in data[0]}
        raise serializers.ValidationError("Give every row the same names, so that none is taken as zero.")


def _column(values: list[Any]) -> np.ndarray:
    kinds = set(map(type, values))
    if kinds & {dict, list}:
        raise serializers.ValidationError("Each value is a number, text or null.")
    return np.fromiter(values, float if kinds <= {float, int} else object, len(values))


class PredictSerializer(Serializer):
    rows = RowsField(MAX_ROWS_TO_PREDICT)
    version = serializers.IntegerField(default=None, help_text="The champion, if left out.")


class ExplainSerializer(PredictSerializer):
    rows = RowsField(MAX_ROWS_TO_EXPLAIN)


class AssessSerializer(PredictSerializer):
    rows = RowsField(1)


class AnswerSerializer(Serializer):
    version = serializers.IntegerField()
    rows = serializers.ListField(child=serializers.DictField())


class RowsParser(JSONParser):
    def to_check(self, data: Any) -> list[Any]:
        """All but the rows, which are never stored and have their own, faster checks."""
        return [data | {"rows": None} if isinstance(data, dict) else data]


_ASKING: dict[str, Any] = {
    "detail": True,
    "methods": ["post"],
    "role_to_write": Role.VIEWER,
    "parser_classes": [RowsParser],
}


class Predictions(ProjectViewSet):
    queryset = Model.objects.all()
    lookup_field = "name"
    lookup_url_kwarg = "model"
    lookup_value_converter = "name"

    @extend_schema(request=PredictSerializer, responses=AnswerSerializer)
    @action(**_ASKING)
    def predict(self, request: Request, model: str) -> Response:
        """Each row gets prediction, lower, upper, in_range, and the names of the inputs that are outside."""
        version, columns = self._question(PredictSerializer)
        return Response({"version": version.number, "rows": records(trained_model(version).predict_columns(columns))})

    @extend_schema(request=ExplainSerializer, responses=AnswerSerializer)
    @action(**_ASKING)
    def explain(self, request: Request, model: str) -> Response:
        """Each row gets base_value, a SHAP value for each input, and prediction."""
        version, columns = self._question(ExplainSerializer)
        explained = trained_model(version).explain_table(pd.DataFrame(columns))
        return Response({"version": version.number, "rows": records(explained)})

    @extend_schema(request=AssessSerializer, responses={200: OpenApiTypes.OBJECT})
    @action(**_ASKING, renderer_classes=[JSONRenderer])
    def assess(self, request: Request, model: str) -> Response:
        """One mix's prediction with its curve over age, what drove it, and the nearest tested mixes."""
        version, columns = self._question(AssessSerializer)
        found = assess(version, pd.DataFrame(columns))
        return Response(
            {"version": version.number, **found.answer, "contributions": found.contributions.to_dict()}
            | {"curve": None if found.curve is None else records(found.curve), "nearest": records(found.nearest)}
        )

    def _question(self, serializer_class: type[Serializer]) -> tuple[Version, Columns]:
        try:
            values = self.valid(serializer_class)
        except serializers.ValidationError:
            self.get_object()  # A model that is not there comes first.
            raise
        number = values["version"]
        version = champion_to_serve(self.project, self.kwargs["model"]) if number is None else None
        version = version or find_version(self.get_object(), number)
        require_known_names(version, values["rows"])
        return version, values["rows"]
