"""The API for imports."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from labs.models import Role
from labs.rest.parsers import JSONParser
from labs.rest.serializers import ModelSerializer, Serializer
from labs.rest.views import DownloadViewSet, ProjectViewSet
from labs.terminal import split_pairs
from labs.web.downloads import table_download
from mixes.models import Import
from mixes.services import imports
from mixes.services.examining import File, examine
from pozzolan.sheets import Options, template
from worker.api import JobSerializer, accepted
from worker.models import Job


class ImportSerializer(ModelSerializer):
    author = serializers.CharField(source="author_name")

    class Meta:
        model = Import
        fields = ["id", "filename", "status", "options", "report", "job", "author", "created_at"]


class FileSerializer(Serializer):
    file = serializers.FileField()
    sheet = serializers.CharField(default="")
    map = serializers.ListField(child=serializers.CharField(), default=list, help_text="HEADER=NAME; repeat it.")
    set = serializers.ListField(child=serializers.CharField(), default=list, help_text="NAME=VALUE; repeat it.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        mapping, values = split_pairs("map", attrs.pop("map"), at_last=True), split_pairs("set", attrs.pop("set"))
        return attrs | {"mapping": mapping, "values": values}


class UploadSerializer(FileSerializer):
    lab = serializers.CharField(required=False, max_length=200, help_text="Your own lab, if left out.")
    skip = serializers.ListField(child=serializers.CharField(), default=list, help_text="A cell or a row; repeat it.")
    scale_to_cubic_metre = serializers.BooleanField(default=False)
    accept_corrections = serializers.BooleanField(default=False)
    skip_lookalikes = serializers.BooleanField(default=False)
    dry_run = serializers.BooleanField(default=False)


class UndoSerializer(Serializer):
    reason = serializers.CharField(default="", allow_blank=True)


class Imports(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Import.objects.select_related("author")
    serializer_class = ImportSerializer
    filterset_fields = ["status"]
    parser_classes = [MultiPartParser, JSONParser]
    role_to_write = Role.TECHNICIAN

    @extend_schema(
        request={"multipart/form-data": UploadSerializer},
        responses={200: OpenApiTypes.OBJECT, 201: ImportSerializer, 202: JobSerializer},
    )
    def create(self, request: Request) -> Response:
        """A dry run gives the report. A file over 1 MB is left to a job; its dry run leaves a draft to accept."""
        values = self.valid(UploadSerializer)
        values["lab"] = values.get("lab") or self.actor.lab_name_for_records(self.project)
        stream, dry_run = values.pop("file"), values.pop("dry_run")
        file, examination = File.read(stream, Options(**values)), None
        if not imports.is_large(len(file.content)):
            examination = examine(project=self.project, file=file, actor=self.actor)
            if dry_run:
                return Response(examination.report())
            if examination.problems:
                return Response({"causes": list(map(str, examination.problems)), "report": examination.report()}, 400)
        elif dry_run:
            draft = imports.upload(project=self.project, file=file, actor=self.actor)
            assert draft.job
            return accepted(draft.job)
        draft = imports.save_draft(project=self.project, file=file, actor=self.actor)
        return self._outcome(draft, imports.accept_by_size(draft=draft, examination=examination, actor=self.actor))

    def destroy(self, request: Request, pk: int) -> Response:
        """Discards a draft."""
        imports.discard_draft(draft=self.get_object(), actor=self.actor)
        return Response(status=204)

    @extend_schema(request=None, responses={201: ImportSerializer, 202: JobSerializer})
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, pk: int) -> Response:
        draft = self.get_object()
        return self._outcome(draft, imports.accept_by_size(draft=draft, actor=self.actor))

    @extend_schema(request=UndoSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: int) -> Response:
        upload = self.get_object()
        imports.undo(upload=upload, **self.valid(UndoSerializer), actor=self.actor)
        return self.show(upload)

    def _outcome(self, draft: Import, job: Job) -> Response:
        draft.refresh_from_db()
        return accepted(job) if imports.is_large(draft.original.size_bytes) else self.show(draft, 201)


class Template(DownloadViewSet):
    @extend_schema(tags=["imports"], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def retrieve(self, request: Request, extension: str) -> HttpResponseBase:
        """A blank sheet with the usual headers."""
        return table_download(template(), "pozzolan-template", extension)
