"""Commands for projects, labs, members, accounts and tokens."""

from typing import Any

import click

from labs import accounts, projects
from labs.access import DEFAULT_LAB, OPERATOR
from labs.models import Membership, Project, Role, Token, User
from labs.terminal import filled, json_option, print_rows, project_option, say
from pozzolan.errors import Refusal

_ROLE = click.Choice(Role.values)


@click.group()
def project() -> None:
    pass


@project.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects."""
    print_rows(Project.objects.values("slug", "name", "data_revision"), as_json=as_json)


@project.command("add")
@click.argument("name")
@click.option("--description", default="")
@click.option("--lab", default="", help="A lab that takes part.")
def add_project(**values: Any) -> None:
    """Create a project."""
    say(f"Created {projects.create_project(**values, actor=OPERATOR).slug}.")


@project.command("set")
@project_option
@click.option("--name")
@click.option("--description")
@click.option("--second-person/--no-second-person", "needs_second_person", default=None, help="For approving versions.")
def set_project(project: Project, **values: Any) -> None:
    """Change a project's settings."""
    projects.update_project(project=project, **filled(values), actor=OPERATOR)


@click.group()
def lab() -> None:
    pass


@lab.command("list")
@project_option
@json_option
def list_labs(project: Project, as_json: bool) -> None:
    """List the labs that take part in a project."""
    print_rows([{"lab": lab.name} for lab in project.labs.all()], as_json=as_json)


@lab.command("add")
@click.argument("name")
@project_option
def add_lab(name: str, project: Project) -> None:
    """Let a lab take part in a project."""
    say(f"{projects.add_lab(project=project, name=name, actor=OPERATOR)} takes part in {project}.")


@click.group()
def member() -> None:
    pass


@member.command("list")
@project_option
@json_option
def list_members(project: Project, as_json: bool) -> None:
    """List a project's members."""
    members = project.memberships.select_related("user", "lab")
    print_rows([{"username": str(m.user), "lab": str(m.lab), "role": m.role} for m in members], as_json=as_json)


@member.command("add")
@click.argument("username")
@project_option
@click.option("--lab", default=DEFAULT_LAB, show_default=True)
@click.option("--role", type=_ROLE, required=True)
@click.option("--email", default="", help="For a new account.")
def add_member(**values: Any) -> None:
    """Add a member. Someone with no account gets one, and its password is printed."""
    added, password = projects.add_member(**values, actor=OPERATOR)
    say(f"{added} is a {added.role} of {added.lab} in {added.project}.")
    if password:
        click.echo(password)


@member.command("set")
@click.argument("username")
@project_option
@click.option("--lab")
@click.option("--role", type=_ROLE)
def set_member(username: str, project: Project, lab: str | None, role: str | None) -> None:
    """Change a member's lab or role."""
    found = _find_member(project, username)
    projects.update_member(member=found, role=Role(role or found.role), lab=lab or found.lab.name, actor=OPERATOR)


@member.command("remove")
@click.argument("username")
@project_option
def remove_member(username: str, project: Project) -> None:
    """Remove a member. What they logged stays."""
    projects.remove_member(member=_find_member(project, username), actor=OPERATOR)


def _find_member(project: Project, username: str) -> Membership:
    if found := project.memberships.filter(user__username=username).first():
        return found
    raise Refusal(f"{username} is not a member of {project}.")


@click.group()
def user() -> None:
    pass


@user.command("list")
@json_option
def list_users(as_json: bool) -> None:
    """List the accounts."""
    rows = [
        {"username": u.username, "email": u.email, "administrator": u.is_superuser, "active": u.is_active}
        for u in User.objects.order_by("username")
    ]
    print_rows(rows, as_json=as_json)


@user.command("add")
@click.argument("username")
@click.option("--email", default="")
@click.option("--administrator", is_flag=True, help="Creates projects, and may do anything in each.")
def add_user(**values: Any) -> None:
    """Create an account, and print its password."""
    click.echo(accounts.create_user(**values, actor=OPERATOR)[1])


@user.command("password")
@click.argument("username")
def reset_password(username: str) -> None:
    """Give an account a new password, and print it."""
    click.echo(accounts.reset_password(user=accounts.find_user(username), actor=OPERATOR))


@user.command("set")
@click.argument("username")
@click.option("--active/--inactive", default=None, help="Whether it may sign in and use tokens.")
@click.option("--email")
def set_user(username: str, active: bool | None, email: str | None) -> None:
    """Change an account."""
    if active is None and email is None:
        raise Refusal("Give --active, --inactive or --email.")
    account = accounts.find_user(username)
    if email is not None:
        accounts.set_email(user=account, email=email, actor=OPERATOR)
    if active is not None:
        accounts.set_active(user=account, active=active, actor=OPERATOR)


@click.group()
def token() -> None:
    pass


@token.command("list")
@click.argument("username")
@json_option
def list_tokens(username: str, as_json: bool) -> None:
    """List an account's tokens."""
    tokens = Token.objects.filter(user=accounts.find_user(username))
    print_rows(tokens.values("token_key", "name", "read_only", "expiry"), as_json=as_json)


@token.command("add")
@click.argument("username")
@click.option("--name", default="command line", show_default=True)
@click.option("--read-only", is_flag=True)
@click.option("--days", default=accounts.TOKEN_DAYS, show_default=True)
def add_token(username: str, **values: Any) -> None:
    """Create an API token, and print it."""
    click.echo(accounts.create_token(user=accounts.find_user(username), **values, actor=OPERATOR)[1])


@token.command("revoke")
@click.argument("token_key")
def revoke_token(token_key: str) -> None:
    """Revoke the token with this key."""
    found = Token.objects.filter(token_key=token_key).first()
    if found is None:
        raise Refusal(f"No token has the key {token_key}.")
    accounts.revoke_token(token=found, actor=OPERATOR)
