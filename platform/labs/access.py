"""Who may do what. Every service asks here, so that the pages, the API and the commands cannot disagree."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404

from labs.compiled import Compiled, Given
from labs.models import Lab, Membership, Project, Role, User
from pozzolan.errors import Refusal

DEFAULT_LAB = "default"
M = TypeVar("M", bound=Model)
_memberships_of = Compiled(Membership.objects.filter(user=Given("user")).select_related("project", "lab"))


@dataclass(frozen=True)
class Actor:
    """A signed-in person or, with no user, the operator at the command line."""

    user: User | None
    read_only: bool = False

    @property
    def is_administrator(self) -> bool:
        return self.user is None or self.user.is_superuser

    @cached_property
    def _memberships(self) -> dict[int, Membership]:
        if self.user is None or not self.user.is_active:
            return {}
        return {membership.project_id: membership for membership in _memberships_of(user=self.user.pk)}

    def role_in(self, project: Project) -> Role | None:
        if self.is_administrator:
            return Role.MANAGER
        membership = self._memberships.get(project.pk)
        return Role(membership.role) if membership else None

    def lab_name_in(self, project: Project) -> str:
        membership = self._memberships.get(project.pk)
        return membership.lab.name if membership else DEFAULT_LAB

    def lab_name_for_records(self, project: Project) -> str:
        """For a record that names no lab. An administrator who is in none must not start one called "default"."""
        own = self.lab_name_in(project)
        labs = [lab.name for lab in project.labs.all()] if self.user and self.user.is_superuser else []
        if labs and own not in labs:
            raise Refusal(f"You are in no lab of {project}. Name the one that this is for: {', '.join(labs)}.")
        return own

    def may(self, role: Role, project: Project, lab: Lab | None = None) -> bool:
        try:
            require_role(self, role, project=project, lab=lab)
        except PermissionDenied:
            return False
        return True

    def project_at(self, slug: str) -> Project | None:
        if self.is_administrator:
            return Project.objects.filter(slug=slug).first()
        return next((each.project for each in self._memberships.values() if each.project.slug == slug), None)

    def projects(self) -> QuerySet[Project]:
        return Project.objects.all() if self.is_administrator else Project.objects.filter(memberships__user=self.user)


OPERATOR = Actor(user=None)


def require_role(actor: Actor, role: Role, *, project: Project, lab: Lab | None = None) -> None:
    """With `lab`, the actor must also belong to that lab, since a lab changes only its own records."""
    held = actor.role_in(project)
    if held is None:
        raise Http404("No such project.")
    if role is not Role.VIEWER:
        require_write_access(actor)
    if not held.includes(role):
        raise PermissionDenied(f"This needs the {role} role, and you are a {held} in {project}.")
    if lab is not None and not actor.is_administrator and lab.name != actor.lab_name_in(project):
        raise PermissionDenied(f"Only members of {lab} may change its records.")


def require_write_access(actor: Actor) -> None:
    if actor.read_only:
        raise PermissionDenied("This token is read-only.")


def require_administrator(actor: Actor) -> None:
    require_write_access(actor)
    if not actor.is_administrator:
        raise PermissionDenied("Only the server's administrator may do this.")


def open_project(slug: str, actor: Actor) -> Project:
    """A project that the actor is not in looks the same as one that does not exist."""
    project = actor.project_at(slug)
    if project is None:
        raise Http404("No such project.")
    return project


def within(project: Project, rows: QuerySet[M]) -> QuerySet[M]:
    """The project's share of any rows. A model with no tie to a project fails here, and so shows nothing."""
    if rows.model is Lab:
        return rows.filter(projects=project)
    rows = rows.filter(project=project)
    # As a related manager does: each row then knows its project without a query.
    known = rows._known_related_objects  # type: ignore[attr-defined]
    rows._known_related_objects = known | {rows.model._meta.get_field("project"): {project.pk: project}}  # type: ignore[attr-defined]
    return rows
