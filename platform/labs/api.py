"""The API for tokens, projects, labs, members and the audit log."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.authentication import BasicAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from labs import accounts, projects
from labs.models import AuditEntry, Lab, Membership, Project, Role, Token
from labs.rest.serializers import ModelSerializer, Serializer
from labs.rest.views import ProjectViewSet, ViewSet


class TokenSerializer(ModelSerializer):
    days = serializers.IntegerField(write_only=True, default=accounts.TOKEN_DAYS)
    token = serializers.CharField(read_only=True, allow_null=True, help_text="Shown once, when the token is created.")

    class Meta:
        model = Token
        fields = ["token_key", "name", "read_only", "created", "expiry", "days", "token"]
        read_only_fields = ["token_key", "expiry"]


class SignIn(ViewSet):
    """Gives a token for a username and password (HTTP Basic). A token cannot make another, so a leaked one runs out."""

    authentication_classes = [BasicAuthentication]
    serializer_class = TokenSerializer

    def create(self, request: Request) -> Response:
        assert self.actor.user
        token, secret = accounts.create_token(user=self.actor.user, **self.valid(), actor=self.actor)
        return self.show(token, 201, token=secret)


class Tokens(mixins.ListModelMixin, ViewSet):
    queryset = Token.objects.none()
    serializer_class = TokenSerializer
    lookup_field = "token_key"
    lookup_value_converter = "slug"

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user=self.request.user.pk)

    def destroy(self, request: Request, token_key: str) -> Response:
        accounts.revoke_token(token=self.get_object(), actor=self.actor)
        return Response(status=204)


class ProjectSerializer(ModelSerializer):
    slug = serializers.CharField(read_only=True)  # A SlugField's pattern would tell clients that it is ASCII.
    lab = serializers.CharField(write_only=True, required=False, help_text="On creation: the lab that you join.")

    class Meta:
        model = Project
        fields = ["slug", "name", "description", "needs_second_person", "data_revision", "lab"]
        read_only_fields = ["data_revision"]


class Projects(mixins.ListModelMixin, ViewSet):
    queryset = Project.objects.none()
    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return self.actor.projects()

    def create(self, request: Request) -> Response:
        return self.show(projects.create_project(**self.valid(), actor=self.actor), 201)


class ProjectDetail(ProjectViewSet):
    serializer_class = ProjectSerializer

    def retrieve(self, request: Request) -> Response:
        return self.show(self.project)

    def partial_update(self, request: Request) -> Response:
        values = {name: value for name, value in self.valid(partial=True).items() if name != "lab"}
        return self.show(projects.update_project(project=self.project, actor=self.actor, **values))


class LabSerializer(Serializer):
    name = serializers.CharField()


class Labs(mixins.ListModelMixin, ProjectViewSet):
    queryset = Lab.objects.all()
    serializer_class = LabSerializer

    def create(self, request: Request) -> Response:
        return self.show(projects.add_lab(project=self.project, **self.valid(), actor=self.actor), 201)


class MemberSerializer(Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(source="user")
    lab = serializers.CharField()
    role = serializers.ChoiceField(Role.choices)
    email = serializers.EmailField(write_only=True, required=False, help_text="For a new account.")
    password = serializers.CharField(read_only=True, allow_null=True, help_text="Shown once, for a new account.")


class Members(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    queryset = Membership.objects.select_related("user", "lab")
    serializer_class = MemberSerializer

    def create(self, request: Request) -> Response:
        values: dict[str, Any] = self.valid()
        username = values.pop("user")
        member, password = projects.add_member(project=self.project, username=username, **values, actor=self.actor)
        return self.show(member, 201, password=password)

    def partial_update(self, request: Request, pk: int) -> Response:
        member, values = self.get_object(), self.valid(partial=True)
        role, lab = values.get("role", member.role), values.get("lab", member.lab.name)
        return self.show(projects.update_member(member=member, role=role, lab=lab, actor=self.actor))

    def destroy(self, request: Request, pk: int) -> Response:
        projects.remove_member(member=self.get_object(), actor=self.actor)
        return Response(status=204)


class AuditEntrySerializer(ModelSerializer):
    author = serializers.CharField(source="author_name")

    class Meta:
        model = AuditEntry
        fields = ["created_at", "author", "action", "subject", "details"]


class AuditLog(mixins.ListModelMixin, ProjectViewSet):
    queryset = AuditEntry.objects.select_related("author")
    serializer_class = AuditEntrySerializer
    filterset_fields = ["action"]
