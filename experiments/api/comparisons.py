"""The API for comparisons of learners."""

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.lineage import DerivedSerializer
from experiments.api.models import RecipeSerializer
from experiments.models import Comparison
from experiments.services import comparisons
from labs.models import Role
from labs.rest.serializers import ROWS, Serializer
from labs.rest.views import ProjectViewSet
from pozzolan.plots.comparison import FIGURES
from worker.api import JobSerializer, accepted


class ComparisonSerializer(DerivedSerializer):
    class Meta(DerivedSerializer.Meta):
        model = Comparison
        fields = ["id", "target", "selection", "job", "best", "methods", "failures", *DerivedSerializer.Meta.fields]


class CompareSerializer(RecipeSerializer):
    learners = serializers.ListField(child=serializers.CharField(), required=False)
    tuners = serializers.ListField(child=serializers.CharField(), required=False, help_text="`none` is untuned.")


class RegisterSerializer(Serializer):
    entry = serializers.CharField()
    name = serializers.CharField(default="", help_text="The model's name, which is the target's if left out.")


class Comparisons(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Comparison.objects.select_related("snapshot", "author")
    serializer_class = ComparisonSerializer
    role_to_write = Role.SCIENTIST

    @extend_schema(request=CompareSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        asked = self.valid(CompareSerializer)
        return accepted(comparisons.request_comparison(project=self.project, **asked, queue=True, actor=self.actor))

    @extend_schema(responses={200: ROWS})
    @action(detail=True)
    def leaderboard(self, request: Request, pk: int) -> Response:
        return Response(comparisons.leaderboard_of(self.get_object()))

    @extend_schema(responses={200: ROWS}, description=f"The numbers behind a figure: {', '.join(FIGURES)}.")
    @action(detail=True, url_path="figures/<slug:figure>")
    def figure(self, request: Request, pk: int, figure: str) -> Response:
        comparison = self.get_object()
        board = comparisons.leaderboard_of(comparison)
        drawn = figure in FIGURES and FIGURES[figure][1](comparisons.entry_tables(comparison), board, comparison.target)
        if not drawn:
            raise Http404("This comparison has no such figure.")
        return Response(drawn[1])

    @extend_schema(request=RegisterSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def register(self, request: Request, pk: int) -> Response:
        """Makes a candidate version of an entry."""
        comparison, asked = self.get_object(), self.valid(RegisterSerializer)
        return accepted(comparisons.request_registration(comparison=comparison, **asked, queue=True, actor=self.actor))
