"""Made-up people, and short ways to act as them."""

from dataclasses import dataclass

from django.core.cache import cache
from django.test import Client
from rest_framework.test import APIClient

from labs.access import OPERATOR, Actor
from labs.accounts import create_token
from labs.models import Project, Role, User
from labs.projects import add_member, create_project
from mixes.services import imports
from mixes.services.examining import File
from pozzolan.sheets import Options
from worker.runner import claim_and_run

PASSWORD = "made-up password"
STRENGTH = "compressive_strength_mpa"


@dataclass
class Person:
    user: User
    project: Project

    @property
    def actor(self):
        return Actor(self.user)

    @property
    def browser(self):
        client = Client()
        client.force_login(self.user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    def api_client(self, *, read_only=False):
        _, secret = create_token(user=self.user, name="test", read_only=read_only, actor=OPERATOR)
        return APIClient(headers={"Authorization": f"Token {secret}"})

    def api(self, method, path, data=None, *, status, **options):
        """`path` is below the project's address. Gives the JSON, or the text of any other answer."""
        send = getattr(self.api_client(), method.lower())
        response = send(f"/api/v1/projects/{self.project.slug}/{path}", data, **options)
        assert response.status_code == status, response.getvalue()
        return response.json() if response.get("Content-Type") == "application/json" else response.getvalue().decode()


def new_project(name):
    cache.clear()  # An earlier test's project may have had the same id.
    return create_project(name=name, actor=OPERATOR)


def join(project, username, role, lab):
    user = User.objects.create_user(username, password=PASSWORD)
    add_member(project=project, username=username, lab=lab, role=Role(role), actor=OPERATOR)
    return Person(user, project)


def import_file(person, content, name="made-up.csv", **options):
    """`content` is a file's text, or its path."""
    content = content.encode() if isinstance(content, str) else content.read_bytes()
    file = File(name, content, Options(**{"lab": person.actor.lab_name_in(person.project)} | options))
    draft = imports.save_draft(project=person.project, file=file, actor=person.actor)
    imports.accept_by_size(draft=draft, actor=person.actor)
    draft.refresh_from_db()
    person.project.refresh_from_db()
    return draft


def work_off(project):
    """Does a worker's part in this process. The walks use real ones."""
    while job := project.jobs.filter(status="queued").order_by("pk").first():
        claim_and_run(job.pk)
        job.refresh_from_db()
        assert job.status == "done", job.causes
