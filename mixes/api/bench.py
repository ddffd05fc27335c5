"""The API for batches and specimens."""

from typing import Any

from django.db.models import Prefetch, QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from labs.models import Role
from labs.rest.serializers import ModelSerializer, Serializer
from labs.rest.views import ProjectViewSet
from mixes.api.records import ReasonSerializer, ResultSerializer
from mixes.models import Batch, Specimen
from mixes.services.batches import SpecimenGroup, cast_batch, redate_batch, reinstate, write_off, write_off_batch
from mixes.services.bench import correct_test, record_test
from mixes.services.bench_history import batch_history, specimen_history
from mixes.services.mixes import find_mix


class SpecimenSerializer(ModelSerializer):
    mix = serializers.CharField(source="batch.mix")
    lab = serializers.CharField(source="batch.lab")
    batch = serializers.CharField()
    specimen = serializers.CharField(source="code")
    status = serializers.CharField(help_text=", ".join(Specimen.Status.values))
    result = serializers.IntegerField(source="result_id", allow_null=True)
    value = serializers.FloatField(allow_null=True)

    class Meta:
        model = Specimen
        fields = [
            *["id", "mix", "lab", "batch", "specimen", *Specimen.KIND, "age_days", "due_date", "last_date"],
            *["status", "result", "value", "written_off_because"],
        ]


class BatchSerializer(ModelSerializer):
    batch = serializers.CharField(source="code")
    mix = serializers.CharField()
    mix_lab = serializers.CharField(source="mix.lab")
    lab = serializers.CharField()

    class Meta:
        model = Batch
        fields = ["id", "batch", "mix", "mix_lab", "lab", "cast_date"]


class WholeBatchSerializer(BatchSerializer):
    specimens = SpecimenSerializer(many=True)

    class Meta(BatchSerializer.Meta):
        fields = [*BatchSerializer.Meta.fields, "specimens"]


class SpecimenGroupSerializer(ModelSerializer):
    count = serializers.IntegerField(help_text="For each age.")
    ages_days = serializers.ListField(child=serializers.FloatField())

    class Meta:
        model = Specimen
        fields = ["count", "ages_days", *Specimen.KIND]
        extra_kwargs = {"property": {"required": False}}


class CastSerializer(Serializer):
    mix = serializers.CharField(help_text="The mix's code.")
    mix_lab = serializers.CharField(default="", help_text="Needed when other labs share the code.")
    lab = serializers.CharField(default="", help_text="Your own lab, if left out.")
    batch = serializers.CharField(source="code", required=False, help_text="The lab's next code, if left out.")
    cast_date = serializers.DateField(required=False, help_text="Today, if left out.")
    specimen_set = SpecimenGroupSerializer(many=True, required=False, help_text="The lab's last, if left out.")
    fresh = serializers.DictField(child=serializers.FloatField(), required=False, help_text="Such as slump_mm.")


class RedateSerializer(ReasonSerializer):
    cast_date = serializers.DateField()


class ReadingsSerializer(Serializer):
    readings = serializers.DictField(child=serializers.FloatField(), help_text="A dimension left out is nominal.")
    test_date = serializers.DateField(required=False)
    confirmed = serializers.BooleanField(default=False, help_text="Store it even though it is queried.")


class CorrectedReadingsSerializer(ReadingsSerializer, ReasonSerializer):
    readings = serializers.DictField(child=serializers.FloatField(), default=dict, help_text="Those that change.")


class EventSerializer(Serializer):
    at = serializers.DateTimeField(source="created_at")
    author = serializers.CharField(source="author_name")
    action = serializers.CharField(source="verb")
    summary = serializers.CharField()


class BatchFilter(filters.FilterSet):
    batch = filters.CharFilter("code")
    mix = filters.CharFilter("mix__code")
    lab = filters.CharFilter("lab__name")


class Batches(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Batch.objects.select_related("mix__lab", "lab").order_by("pk")
    filterset_class = BatchFilter
    role_to_write = Role.TECHNICIAN

    def get_serializer_class(self) -> type[BatchSerializer]:
        return BatchSerializer if self.action == "list" else WholeBatchSerializer

    def get_queryset(self) -> QuerySet[Batch]:
        specimens = Prefetch("specimens", Specimen.objects.with_status().order_by("pk"))
        batches = super().get_queryset()
        return batches if self.action == "list" else batches.prefetch_related(specimens)

    @extend_schema(request=CastSerializer)
    def create(self, request: Request) -> Response:
        values = self.valid(CastSerializer)
        lab = values["lab"] or self.actor.lab_name_in(self.project)
        mix = find_mix(self.project, values.pop("mix"), mix_lab=values.pop("mix_lab"), preferred_lab=lab)
        if "specimen_set" in values:
            values["specimen_set"] = [SpecimenGroup(**group) for group in values["specimen_set"]]
        return self.show(self.get_queryset().get(pk=cast_batch(mix=mix, **values, actor=self.actor).pk), 201)

    @extend_schema(request=RedateSerializer)
    @action(detail=True, methods=["post"])
    def redate(self, request: Request, pk: int) -> Response:
        redate_batch(batch=self.get_object(), **self.valid(RedateSerializer), actor=self.actor)
        return self.show(self.get_object())

    @extend_schema(request=ReasonSerializer)
    @action(detail=True, methods=["post"], url_path="write-off")
    def write_off(self, request: Request, pk: int) -> Response:
        write_off_batch(batch=self.get_object(), **self.valid(ReasonSerializer), actor=self.actor)
        return self.show(self.get_object())

    @extend_schema(responses=EventSerializer(many=True))
    @action(detail=True, pagination_class=None, filterset_class=None)
    def history(self, request: Request, pk: int) -> Response:
        return Response(EventSerializer(batch_history(self.get_object()), many=True).data)


class SpecimenFilter(filters.FilterSet):
    batch = filters.CharFilter("batch__code")
    specimen = filters.CharFilter("code")
    mix = filters.CharFilter("batch__mix__code")
    lab = filters.CharFilter("batch__lab__name")
    status = filters.MultipleChoiceFilter(choices=Specimen.Status.choices, method="with_status")
    due_by = filters.DateFilter("due_date", "lte")

    def with_status(self, specimens: Any, name: str, statuses: list[str]) -> QuerySet[Specimen]:
        """Those that are waiting have an index."""
        any_done = {Specimen.Status.TESTED, Specimen.Status.WRITTEN_OFF} & set(statuses)
        return (specimens if any_done else specimens.waiting()).filter(status__in=statuses)


class Specimens(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    """The due list is `?status=due&status=overdue`."""

    queryset = Specimen.objects.all()
    serializer_class = SpecimenSerializer
    filterset_class = SpecimenFilter
    role_to_write = Role.TECHNICIAN

    def get_queryset(self) -> Any:
        return super().get_queryset().with_status()  # type: ignore[attr-defined]

    @extend_schema(request=ReadingsSerializer, responses={201: ResultSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: int) -> Response:
        """Works out the result from the readings, and stores it unless it is queried."""
        result = record_test(specimen=self.get_object(), **self.valid(ReadingsSerializer), actor=self.actor)
        return Response(ResultSerializer(result).data, 201)

    @extend_schema(request=CorrectedReadingsSerializer, responses={201: ResultSerializer})
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, pk: int) -> Response:
        result = correct_test(specimen=self.get_object(), **self.valid(CorrectedReadingsSerializer), actor=self.actor)
        return Response(ResultSerializer(result).data, 201)

    @extend_schema(request=ReasonSerializer)
    @action(detail=True, methods=["post"], url_path="write-off")
    def write_off(self, request: Request, pk: int) -> Response:
        write_off(specimen=self.get_object(), **self.valid(ReasonSerializer), actor=self.actor)
        return self.show(self.get_object())

    @extend_schema(request=ReasonSerializer)
    @action(detail=True, methods=["post"])
    def reinstate(self, request: Request, pk: int) -> Response:
        reinstate(specimen=self.get_object(), **self.valid(ReasonSerializer), actor=self.actor)
        return self.show(self.get_object())

    @extend_schema(responses=EventSerializer(many=True))
    @action(detail=True, pagination_class=None, filterset_class=None)
    def history(self, request: Request, pk: int) -> Response:
        return Response(EventSerializer(specimen_history(self.get_object()), many=True).data)
