"""Pages that follow jobs."""

from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse

from labs.models import Role
from labs.templatetags.pages import in_words
from labs.web.lists import ListPage
from labs.web.pages import ProjectFormPage, ProjectPage
from worker import ledger
from worker.models import Job


class JobsPage(ListPage):
    title = "Jobs"
    model = Job
    when_empty = "Imports, training and explanations appear here while they run, and stay as a record."


class _OfJob(ProjectPage):
    section = ("Jobs", "jobs")

    @cached_property
    def job(self) -> Job:
        return self.find(Job.objects.all())


class JobPage(_OfJob):
    template = "worker/job.html"

    @property
    def title(self) -> str:
        return self.job.title

    def content(self) -> dict[str, Any]:
        return {
            "job": self.job,
            "children": self.job.children.order_by("pk"),
            "may_cancel": self.actor.may(ledger.role_to_cancel(self.job, self.actor), self.project),
            "is_unattended": ledger.is_unattended(self.job),
        }

    def get(self, request: HttpRequest) -> HttpResponse:
        if "HX-Request" not in request.headers:
            return self.render()
        if self.job.is_pending:
            return self.render("worker/progress.html")
        is_done = self.job.status == Job.Status.DONE
        return HttpResponse(headers={"HX-Redirect": self.job.result_url if is_done else request.path})


class CancelJobPage(_OfJob, ProjectFormPage):
    title = button = "Cancel job"
    role = Role.TECHNICIAN

    @property
    def introduction(self) -> str:
        return in_words(self.job)

    def submit(self, **values: Any) -> str:
        ledger.cancel_job(job=self.job, actor=self.actor)
        return self.job.get_absolute_url()
