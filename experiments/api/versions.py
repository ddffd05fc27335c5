"""The API for a model's versions, and the decisions on them."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.lineage import DerivedSerializer
from experiments.api.outcomes import one_table, whole_outcome
from experiments.models import Explanation, Version
from experiments.services import registry
from experiments.services.serving import download, model_card
from experiments.services.training import request_explanation, request_rebuild, request_review
from experiments.storage import read_tables, snapshot_table
from labs.access import within
from labs.models import Project, Role
from labs.rest.serializers import ROWS, Serializer
from labs.rest.views import AnyFormat, JSONRenderer, ProjectViewSet
from labs.web.downloads import file_download
from pozzolan.explain.catalogue import EXPLANATIONS
from worker.api import JobSerializer, accepted

_LISTED = [
    *["project", "model", "number", "status", "champion", "rows", "mixes", "metrics", "recipe", "trigger"],
    *["data_revision", "created_at", "snapshot__digest", "snapshot__parquet", "author__username"],
]


def versions_of(project: Project, model_name: str) -> QuerySet[Version]:
    return project.versions.filter(model__name=model_name).select_related("model", "snapshot", "author").defer("report")


class VersionSummarySerializer(DerivedSerializer):
    model = serializers.CharField()
    version = serializers.IntegerField(source="number")

    class Meta(DerivedSerializer.Meta):
        model = Version
        fields = [
            "model",
            "version",
            "status",
            "champion",
            "rows",
            "mixes",
            "metrics",
            "recipe",
            "trigger",
            *DerivedSerializer.Meta.fields,
        ]


class VersionSerializer(VersionSummarySerializer):
    class Meta(VersionSummarySerializer.Meta):
        fields = [
            *VersionSummarySerializer.Meta.fields,
            "inputs",
            "constants",
            "left_out",
            "selection",
            "parameters",
            "libraries",
        ]


class ParametersSerializer(Serializer):
    parameters = serializers.DictField(default=dict)


class NoteSerializer(Serializer):
    note = serializers.CharField(default="", allow_blank=True)


class Versions(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Version.objects.all()
    filterset_fields = ["status"]
    lookup_field = "number"
    lookup_url_kwarg = "version"

    def get_queryset(self) -> QuerySet[Version]:
        if getattr(self, "swagger_fake_view", False):
            return super().get_queryset()
        if self.action != "list":
            return versions_of(self.project, self.kwargs["model"])
        model = get_object_or_404(self.project.models, name=self.kwargs["model"])
        return within(self.project, model.versions.select_related("snapshot", "author").only(*_LISTED))

    def get_serializer_class(self) -> type[VersionSummarySerializer]:
        return VersionSummarySerializer if self.action == "list" else VersionSerializer

    @extend_schema(request=NoteSerializer)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, model: str, version: int) -> Response:
        return self.show(registry.approve(version=self.get_object(), **self.valid(NoteSerializer), actor=self.actor))

    @extend_schema(request=NoteSerializer)
    @action(detail=True, methods=["post"])
    def reject(self, request: Request, model: str, version: int) -> Response:
        return self.show(registry.reject(version=self.get_object(), **self.valid(NoteSerializer), actor=self.actor))

    @extend_schema(responses={200: ROWS})
    @action(detail=True, url_path="out-of-fold")
    def out_of_fold(self, request: Request, model: str, version: int) -> Response:
        """The points of the parity plot."""
        return Response(read_tables(self.get_object().tables)["out_of_fold"])

    @extend_schema(responses={200: ROWS})
    @action(detail=True)
    def trials(self, request: Request, model: str, version: int) -> Response:
        return Response(read_tables(self.get_object().tables)["trials"])

    @extend_schema(responses={200: ROWS})
    @action(detail=True)
    def snapshot(self, request: Request, model: str, version: int) -> Response:
        return Response(snapshot_table(self.get_object().snapshot).reset_index())

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyFormat)
    def file(self, request: Request, model: str, version: int) -> HttpResponseBase:
        """A zip for `pozzolan.learn.load_model`, with the model card inside."""
        return file_download(download(self.get_object()), f"{model}-{version}.zip", "application/zip")

    @extend_schema(responses={(200, "text/markdown"): OpenApiTypes.STR})
    @action(detail=True, content_negotiation_class=AnyFormat)
    def card(self, request: Request, model: str, version: int) -> HttpResponseBase:
        return file_download(model_card(self.get_object()).encode(), "MODEL_CARD.md", "text/markdown; charset=utf-8")

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], role_to_write=Role.SCIENTIST)
    def rebuild(self, request: Request, model: str, version: int) -> Response:
        return accepted(request_rebuild(version=self.get_object(), queue=True, actor=self.actor))

    @extend_schema(responses={200: OpenApiTypes.OBJECT})
    @action(detail=True, role_to_write=Role.SCIENTIST, renderer_classes=[JSONRenderer])
    def review(self, request: Request, model: str, version: int) -> Response:
        """All that the review page shows. POST here compares the version with today's champion."""
        return Response(registry.review_of(self.get_object()))

    @extend_schema(request=None, responses={202: JobSerializer})
    @review.mapping.post
    def compare_again(self, request: Request, model: str, version: int) -> Response:
        return accepted(request_review(version=self.get_object(), queue=True, actor=self.actor))

    @extend_schema(
        responses={200: OpenApiTypes.OBJECT}, description=f"One of {', '.join(EXPLANATIONS)}. POST starts its job."
    )
    @action(
        detail=True, url_path="explanations/<slug:kind>", role_to_write=Role.SCIENTIST, renderer_classes=[JSONRenderer]
    )
    def explanation(self, request: Request, model: str, version: int, kind: str) -> Response:
        return whole_outcome(self._explanation(kind))

    @extend_schema(request=ParametersSerializer, responses={202: JobSerializer})
    @explanation.mapping.post
    def start_explanation(self, request: Request, model: str, version: int, kind: str) -> Response:
        found, asked = self.get_object(), self.valid(ParametersSerializer)
        return accepted(request_explanation(version=found, kind=kind, **asked, queue=True, actor=self.actor))

    @extend_schema(responses={200: ROWS})
    @action(detail=True, url_path="explanations/<slug:kind>/tables/<slug:table>")
    def explanation_table(self, request: Request, model: str, version: int, kind: str, table: str) -> Response:
        return one_table(read_tables(self._explanation(kind).tables), table)

    def _explanation(self, kind: str) -> Explanation:
        if found := self.get_object().explanations.filter(kind=kind).first():
            return found
        raise Http404("That has not been worked out for this version yet.")
