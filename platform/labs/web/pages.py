"""A page, a project's page, and the form that hands its values to a service."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.cache import add_never_cache_headers
from django.utils.html import format_html
from django.utils.http import urlencode
from django.views import View

from labs.access import Actor, M, open_project, require_administrator, require_role, within
from labs.models import Project, Role
from labs.templatetags.pages import in_words
from labs.web.site import site
from pozzolan.errors import Refusal


@dataclass(frozen=True)
class Link:
    text: str
    url: str

    def __str__(self) -> str:
        return format_html('<a href="{}">{}</a>', self.url, self.text)


class Page(View):
    """For people who are signed in. A subclass gives its template and `content`."""

    template: ClassVar[str]
    for_administrators = False
    actor: Actor

    @property
    def title(self) -> str:
        raise NotImplementedError

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        self.actor = Actor(request.user)
        self.authorize()
        try:
            response = super().dispatch(request)
        except Refusal as refusal:
            response = TemplateResponse(request, "pages/refusal.html", self.frame() | {"causes": refusal.causes})
            response.status_code = 400
        add_never_cache_headers(response)
        return response

    def authorize(self) -> None:
        if self.for_administrators:
            require_administrator(self.actor)

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return self.render()

    def content(self) -> dict[str, Any]:
        return {}

    def trail(self) -> list[Link]:
        """The pages above this one."""
        return []

    def buttons(self) -> list[Link]:
        """What can be done next, the likeliest first."""
        return []

    def frame(self) -> dict[str, Any]:
        return site.each_context(self.request) | {"page": self, "title": in_words(self.title)}

    def render(self, template: str = "", **context: Any) -> HttpResponse:
        return TemplateResponse(self.request, template or self.template, self.frame() | self.content() | context)


class _ProjectRequest(HttpRequest):
    viewing: "ProjectPage"


def page_of(request: HttpRequest) -> "ProjectPage | None":
    """For the sidebar and the admin's lists, which Django hands only the request."""
    return getattr(request, "viewing", None)


class ProjectPage(Page):
    role = Role.VIEWER
    section: ClassVar[tuple[str, str] | None] = None  # The title and the URL name of the list above this page.
    project: Project
    request: _ProjectRequest

    def authorize(self) -> None:
        self.project = open_project(self.kwargs["project"], self.actor)
        self.request.viewing = self
        require_role(self.actor, self.role, project=self.project)

    def find(self, rows: QuerySet[M], **lookup: object) -> M:
        """The project's row that the URL's `pk` names, or that `lookup` does."""
        return get_object_or_404(within(self.project, rows), **lookup or {"pk": self.kwargs["pk"]})

    def link(self, text: str, page: str, *args: object) -> Link:
        return Link(text, self.project.url(page, *args))

    def offer(self, role: Role, text: str, page: str, *args: object) -> list[Link]:
        """A button, for those who may press it."""
        return [self.link(text, page, *args)] if self.actor.may(role, self.project) else []

    @cached_property
    def is_in_a_lab(self) -> bool:
        """An administrator sees every project, even one whose labs they have not joined."""
        if not self.actor.is_administrator:
            return True
        labs = [lab.name for lab in self.project.labs.all()]
        return not labs or self.actor.lab_name_in(self.project) in labs

    def trail(self) -> list[Link]:
        return [self.link(*self.section)] if self.section else []

    def frame(self) -> dict[str, Any]:
        may = {role.value: self.actor.may(role, self.project) for role in Role}
        return super().frame() | {"project": self.project, "may": may}


class FormPage(Page):
    """A subclass gives `form_class` and `submit`. With no fields, it asks for a confirmation."""

    template = "pages/form.html"
    form_class: ClassVar[type[forms.Form]] = forms.Form
    button = "Save"
    takes_names = False  # Its fields take the vocabulary's names, so a refusal must spell them as they are typed.

    @property
    def introduction(self) -> str:
        return ""

    def initial(self) -> dict[str, Any]:
        return {}

    def prepare(self, form: forms.Form) -> None:
        """Adds the fields and choices that depend on the project."""

    def submit(self, **values: Any) -> str | HttpResponseBase:
        """Calls the service, and gives the address to go to. A refusal is shown above the form."""
        raise NotImplementedError

    def make_form(self, data: Any = None, files: Any = None) -> forms.Form:
        form = self.form_class(data, files, initial=self.initial(), label_suffix="")
        self.prepare(form)
        return form

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return self.render(form=self.make_form())

    def post(self, request: HttpRequest) -> HttpResponseBase:
        form = self.make_form(request.POST, request.FILES)
        if form.is_valid():
            try:
                outcome = self.submit(**form.cleaned_data)
                return redirect(outcome) if isinstance(outcome, str) else outcome
            except Refusal as refusal:
                causes = [cause if self.takes_names else in_words(cause) for cause in refusal.causes]
                form.add_error(None, forms.ValidationError(causes))
        return self.render(form=form)


class ProjectFormPage(ProjectPage, FormPage):
    role = Role.MANAGER  # The strictest, until a page names the role that its service asks for.
    role_to_submit = Role.VIEWER  # Besides `role`, for a page that more people may see than may submit.

    def authorize(self) -> None:
        super().authorize()
        if self.request.method == "POST":
            require_role(self.actor, self.role_to_submit, project=self.project)

    def make_form(self, data: Any = None, files: Any = None) -> forms.Form:
        form = super().make_form(data, files)
        for field in form.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = within(self.project, field.queryset)
        return form


class OwnLabFormPage(ProjectFormPage):
    """Stores records under the person's own lab, so someone who has none is sent to join one first."""

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return super().get(request) if self.is_in_a_lab else self._join_a_lab()

    def post(self, request: HttpRequest) -> HttpResponseBase:
        return super().post(request) if self.is_in_a_lab else self._join_a_lab()

    def _join_a_lab(self) -> HttpResponseBase:
        messages.info(self.request, "Every record belongs to a lab. Join one of this project's labs, then try again.")
        return redirect(f"{self.project.url('member-new')}?{urlencode({'username': self.request.user.get_username()})}")
