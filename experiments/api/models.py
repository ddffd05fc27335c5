"""The API for models, their policies and their champions."""

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.predictions import Predictions
from experiments.api.versions import NoteSerializer, VersionSerializer, versions_of
from experiments.models import Model, Review, Version
from experiments.services import registry
from experiments.services.retraining import retrain_if_due, set_policy
from experiments.services.training import request_training
from labs.models import Role
from labs.rest.serializers import ModelSerializer, Serializer
from worker.api import JobSerializer, accepted


class PredictiveModelSerializer(ModelSerializer):
    champion = serializers.IntegerField(source="champion_number", allow_null=True)

    class Meta:
        model = Model
        fields = ["name", "target", "selection", "recipe", "champion", *Model.POLICY]


class PolicySerializer(ModelSerializer):
    class Meta:
        model = Model
        fields = Model.POLICY


class MomentSerializer(Serializer):
    at = serializers.DateTimeField(required=False, help_text="Gives the version that served then.")


class RecipeSerializer(Serializer):
    """What training one model and comparing several both take."""

    target = serializers.CharField()
    trials = serializers.IntegerField(required=False)
    seconds = serializers.IntegerField(required=False, help_text="A tuner's time budget. 0 is none.")
    seed = serializers.IntegerField(required=False)
    extra_inputs = serializers.ListField(child=serializers.CharField(), required=False)
    where = serializers.DictField(child=serializers.ListField(child=serializers.CharField()), required=False)
    include_exposed = serializers.BooleanField(required=False)


class TrainSerializer(RecipeSerializer):
    name = serializers.CharField(required=False, help_text="The target's name, if left out.")
    learner = serializers.CharField(required=False)
    tuner = serializers.CharField(required=False, allow_blank=True)


class ReviewSerializer(ModelSerializer):
    version = serializers.IntegerField(source="version.number")
    author = serializers.CharField(source="author_name")

    class Meta:
        model = Review
        fields = ["version", "decision", "note", "author", "created_at"]


class Models(mixins.ListModelMixin, mixins.RetrieveModelMixin, Predictions):
    serializer_class = PredictiveModelSerializer
    role_to_write = Role.SCIENTIST

    def get_queryset(self) -> QuerySet[Model]:
        champion = Version.objects.filter(model=OuterRef("pk"), champion=True)
        return super().get_queryset().annotate(champion_number=Subquery(champion.values("number")))

    @extend_schema(request=TrainSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Trains a version. The model is created with its first one."""
        return accepted(
            request_training(project=self.project, **self.valid(TrainSerializer), queue=True, actor=self.actor)
        )

    @extend_schema(request=PolicySerializer)
    def partial_update(self, request: Request, model: str) -> Response:
        """Changes the retraining policy."""
        set_policy(model=self.get_object(), **self.valid(PolicySerializer, partial=True), actor=self.actor)
        return self.show(self.get_object())

    @extend_schema(request=None, responses={202: JobSerializer, 204: None})
    @action(detail=True, methods=["post"])
    def retrain(self, request: Request, model: str) -> Response:
        """Applies the policy now, with no quiet period. 204 means that no version is due."""
        job = retrain_if_due(model=self.get_object(), queue=True, actor=self.actor)
        return accepted(job) if job else Response(status=204)

    @extend_schema(parameters=[MomentSerializer], responses=VersionSerializer)
    @action(detail=True)
    def champion(self, request: Request, model: str) -> Response:
        at = request.query_params.get("at")
        if at:
            champion = registry.champion_at(self.get_object(), serializers.DateTimeField().to_internal_value(at))
        else:
            champion = versions_of(self.project, model).filter(champion=True).first()
        if champion:
            return Response(VersionSerializer(champion).data)
        raise Http404("No version is in service.")

    @extend_schema(responses=ReviewSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def reviews(self, request: Request, model: str) -> Response:
        reviews = Review.objects.filter(version__model=self.get_object()).select_related("version", "author")
        return Response(ReviewSerializer(reviews, many=True).data)

    @extend_schema(request=NoteSerializer, responses=VersionSerializer)
    @action(detail=True, methods=["post"], role_to_write=Role.MANAGER)
    def rollback(self, request: Request, model: str) -> Response:
        restored = registry.roll_back(model=self.get_object(), **self.valid(NoteSerializer), actor=self.actor)
        return Response(VersionSerializer(restored).data)
