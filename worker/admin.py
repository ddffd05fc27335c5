from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from labs.templatetags.pages import badge, in_words
from labs.web.lists import ProjectAdmin
from labs.web.site import site
from worker.models import Job


@admin.register(Job, site=site)
class JobAdmin(ProjectAdmin):
    list_display = ["job", "state", "asked_by", "created_at"]
    list_filter = ["status"]
    list_select_related = ["author"]
    search_fields = ["title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return super().get_queryset(request).filter(parent=None)

    def job(self, job: Job) -> str:
        return in_words(job)

    @admin.display(description="status", ordering="status")
    def state(self, job: Job) -> str:
        return badge(job.status)

    def asked_by(self, job: Job) -> str:
        return job.author_name
