"""A view for people who are signed in, and one that sees a single project."""

from collections.abc import Mapping
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import orjson
import pandas as pd
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from rest_framework import renderers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import BaseSerializer
from rest_framework.viewsets import GenericViewSet

from labs.access import Actor, open_project, require_role, within
from labs.models import Project, Role, User
from labs.rest.pagination import Pages
from pozzolan.sheets import write_csv


def new_router() -> SimpleRouter:
    return SimpleRouter(use_regex_path=False)


def records(table: pd.DataFrame | Mapping[str, np.ndarray]) -> list[dict[Any, Any]]:
    """A table's rows for JSON, which has no NaN."""
    columns = [_with_none(each.tolist()) if pd.isna(each).any() else each.tolist() for _, each in table.items()]
    return list(map(dict, map(zip, repeat(list(table)), zip(*columns, strict=True))))


def _with_none(values: list[Any]) -> list[Any]:
    return [None if pd.isna(value) else value for value in values]


class JSONRenderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        data = records(data) if isinstance(data, pd.DataFrame) else data
        return b"" if data is None else orjson.dumps(data, self.encoder_class().default, options)


class CSVRenderer(BaseRenderer):
    media_type = "text/csv"
    format = "csv"

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> str:
        if isinstance(data, pd.DataFrame):
            return "".join(write_csv(data))
        return "".join(write_csv(pd.json_normalize(data))) if data else ""


class ViewSet(GenericViewSet):
    lookup_value_converter = "int"
    metadata_class = None
    pagination_class = Pages
    renderer_classes: tuple[type[BaseRenderer], ...] = (JSONRenderer, CSVRenderer)

    @cached_property
    def actor(self) -> Actor:
        assert isinstance(self.request.user, User)
        return Actor(self.request.user, read_only=getattr(self.request.auth, "read_only", False))

    def handle_exception(self, exc: Exception) -> Response:
        """An error is JSON, even where CSV was asked for."""
        self.request.accepted_renderer, self.request.accepted_media_type = JSONRenderer(), JSONRenderer.media_type
        return super().handle_exception(exc)

    def valid(self, serializer_class: type[BaseSerializer] | None = None, *, partial: bool = False) -> dict[str, Any]:
        """The request's values, typed. The service that takes them checks what they mean."""
        serializer = (serializer_class or self.get_serializer_class())(data=self.request.data, partial=partial)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def show(self, row: object, status: int = 200, **extra: object) -> Response:
        return Response({**self.get_serializer(row).data, **extra}, status)


class ProjectViewSet(ViewSet):
    project: Project
    # What a request other than GET needs, before its body is read. The service may ask for more.
    role_to_write = Role.MANAGER

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self._slug = kwargs.pop("project")
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.project = open_project(self._slug, self.actor)
        if request.method not in {"GET", "HEAD"}:
            require_role(self.actor, self.role_to_write, project=self.project)

    def get_queryset(self) -> QuerySet:
        rows = super().get_queryset()
        return rows.none() if getattr(self, "swagger_fake_view", False) else within(self.project, rows)


class AnyFormat(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return JSONRenderer(), JSONRenderer.media_type


class DownloadViewSet(ProjectViewSet):
    """Answers with a file whatever the Accept header says. Only its errors are JSON."""

    content_negotiation_class = AnyFormat
    renderer_classes = (JSONRenderer,)
