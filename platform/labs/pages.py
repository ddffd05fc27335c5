"""Pages for projects, members, accounts and tokens."""

from functools import cached_property
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from labs import accounts, projects
from labs.models import AuditEntry, Membership, Role, Token, User
from labs.web.forms import SuggestingInput
from labs.web.lists import ListPage
from labs.web.pages import FormPage, Link, Page, ProjectFormPage, ProjectPage


def _show_once(page: Page, caption: str, secret: str, back: Link) -> HttpResponse:
    return page.render("labs/secret.html", caption=caption, secret=secret, back=back)


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=100)
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}))
    needs_second_person = forms.BooleanField(
        required=False, label="Reviews need a second person", help_text="Nobody approves a version that they asked for."
    )


class NewProjectPage(FormPage):
    title = "New project"
    for_administrators = True
    form_class = ProjectForm
    button = "Create project"

    def prepare(self, form: forms.Form) -> None:
        form.fields["lab"] = forms.CharField(label="Your lab", help_text="You join the project as its manager.")

    def submit(self, **values: Any) -> str:
        return projects.create_project(**values, actor=self.actor).get_absolute_url()


class SettingsPage(ProjectFormPage):
    title = "Settings"
    form_class = ProjectForm

    def initial(self) -> dict[str, Any]:
        return vars(self.project)

    def submit(self, **values: Any) -> str:
        return projects.update_project(project=self.project, actor=self.actor, **values).get_absolute_url()


class MembersPage(ListPage):
    title = "Labs and members"
    model = Membership
    when_empty = "Nobody is a member yet. Add the people who should see this project."

    def content(self) -> dict[str, Any]:
        return {"note": "Labs taking part: " + (", ".join(lab.name for lab in self.project.labs.all()) or "none yet")}

    def buttons(self) -> list[Link]:
        return self.offer(Role.MANAGER, "Add a member", "member-new") + self.offer(Role.MANAGER, "Add a lab", "lab-new")


class _InMembers(ProjectPage):
    section = ("Labs and members", "members")


class NewLabPage(_InMembers, ProjectFormPage):
    title = button = "Add a lab"

    def prepare(self, form: forms.Form) -> None:
        form.fields["name"] = forms.CharField()

    def submit(self, **values: Any) -> str:
        projects.add_lab(project=self.project, **values, actor=self.actor)
        return self.project.url("members")


class MemberForm(forms.Form):
    lab = forms.CharField(help_text="Choose a lab, or type the name of a new one.")
    role = forms.TypedChoiceField(
        choices=Role.choices,
        coerce=Role,
        initial=Role.TECHNICIAN,
        help_text="Viewers read. Technicians log results. Scientists also train and rank. "
        "Managers also review models and manage members.",
    )


class NewMemberPage(_InMembers, ProjectFormPage):
    title = button = "Add a member"
    form_class = MemberForm

    def initial(self) -> dict[str, Any]:
        return {"username": self.request.GET.get("username")}

    def prepare(self, form: forms.Form) -> None:
        form.fields["username"] = forms.CharField(help_text="Someone with no account gets one, with a new password.")
        form.fields["email"] = forms.EmailField(required=False, label="E-mail")
        form.fields["lab"].widget = SuggestingInput(self.project.labs.all())
        form.order_fields(["username", "email"])

    def submit(self, **values: Any) -> str | HttpResponse:
        member, password = projects.add_member(project=self.project, **values, actor=self.actor)
        back = self.link("Back to the members", "members")
        return _show_once(self, f"Password for {member}", password, back) if password else back.url


class _OfMember(_InMembers, ProjectFormPage):
    @cached_property
    def member(self) -> Membership:
        return self.find(Membership.objects.all())


class MemberPage(_OfMember):
    form_class = MemberForm

    @property
    def title(self) -> str:
        return str(self.member)

    def buttons(self) -> list[Link]:
        return [self.link("Remove from the project", "member-remove", self.member.pk)]

    def initial(self) -> dict[str, Any]:
        return {"lab": self.member.lab.name, "role": self.member.role}

    def prepare(self, form: forms.Form) -> None:
        form.fields["lab"].widget = SuggestingInput(self.project.labs.all())

    def submit(self, **values: Any) -> str:
        projects.update_member(member=self.member, **values, actor=self.actor)
        return self.project.url("members")


class RemoveMemberPage(_OfMember):
    title = button = "Remove from the project"

    @property
    def introduction(self) -> str:
        return f"{self.member} will no longer see {self.project}. What they logged stays."

    def submit(self, **values: Any) -> str:
        projects.remove_member(member=self.member, actor=self.actor)
        return reverse("home") if self.member.user == self.actor.user else self.project.url("members")


class AuditPage(ListPage):
    title = "Audit log"
    model = AuditEntry
    when_empty = "Nothing has happened in this project yet."


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as “notebook”.")
    days = forms.IntegerField(label="Valid for, days", initial=accounts.TOKEN_DAYS)
    read_only = forms.BooleanField(required=False, initial=True, label="Read-only")


class TokensPage(FormPage):
    title = "API tokens"
    template = "labs/tokens.html"
    form_class = TokenForm
    button = "Create token"

    def content(self) -> dict[str, Any]:
        return {"tokens": Token.objects.filter(user=self.actor.user)}

    def submit(self, **values: Any) -> HttpResponse:
        assert self.actor.user
        token, secret = accounts.create_token(user=self.actor.user, **values, actor=self.actor)
        return _show_once(self, f"Token “{token}”", secret, Link("Back to the tokens", reverse("tokens")))


class RevokeTokenPage(FormPage):
    title = button = "Revoke token"

    def submit(self, **values: Any) -> str:
        token = get_object_or_404(Token, user=self.actor.user, token_key=self.kwargs["key"])
        accounts.revoke_token(token=token, actor=self.actor)
        return reverse("tokens")


class AccountForm(forms.Form):
    username = forms.CharField()
    email = forms.EmailField(required=False, label="E-mail")
    administrator = forms.BooleanField(required=False, help_text="Creates projects, and may do anything in each.")


class AccountsPage(FormPage):
    title = "Accounts"
    template = "labs/accounts.html"
    for_administrators = True
    form_class = AccountForm
    button = "Create account"

    def content(self) -> dict[str, Any]:
        return {"accounts": User.objects.order_by("username")}

    def submit(self, **values: Any) -> HttpResponse:
        user, password = accounts.create_user(**values, actor=self.actor)
        return _show_once(self, f"Password for {user}", password, Link("Back to the accounts", reverse("accounts")))


class _OfAccount(FormPage):
    for_administrators = True

    @cached_property
    def account(self) -> User:
        return get_object_or_404(User, pk=self.kwargs["pk"])


class ResetPasswordPage(_OfAccount):
    title = button = "Reset password"

    @property
    def introduction(self) -> str:
        return f"{self.account} gets a new password, and is signed out everywhere."

    def submit(self, **values: Any) -> HttpResponse:
        password = accounts.reset_password(user=self.account, actor=self.actor)
        back = Link("Back to the accounts", reverse("accounts"))
        return _show_once(self, f"Password for {self.account}", password, back)


class AccountStatePage(_OfAccount):
    @property
    def title(self) -> str:
        return f"Account {self.account}"

    def prepare(self, form: forms.Form) -> None:
        form.fields["email"] = forms.EmailField(
            label="E-mail", required=False, initial=self.account.email, help_text="Managers are told of candidates."
        )
        form.fields["active"] = forms.BooleanField(
            required=False,
            initial=self.account.is_active,
            help_text="An inactive account cannot sign in or use tokens.",
        )

    def submit(self, **values: Any) -> str:
        accounts.set_active(user=self.account, active=values["active"], actor=self.actor)
        accounts.set_email(user=self.account, email=values["email"], actor=self.actor)
        return reverse("accounts")
