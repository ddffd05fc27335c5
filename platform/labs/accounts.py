"""Accounts, passwords and API tokens."""

import secrets
from datetime import timedelta

from axes.utils import reset as lift_lockout
from django.core.exceptions import PermissionDenied
from django.db import transaction

from labs.access import Actor, require_administrator, require_write_access
from labs.audit import apply_changes, audit
from labs.models import Token, User
from labs.validation import save_valid
from pozzolan.errors import Refusal

TOKEN_DAYS = 90
MAX_TOKEN_DAYS = 730


def find_user(username: str) -> User:
    user = User.objects.filter(username=username).first()
    if user is None:
        raise Refusal(f"There is no account named {username}.")
    return user


def new_account(username: str, email: str, *, administrator: bool = False) -> tuple[User, str]:
    """The account and its generated password. The calling service has checked who may do this."""
    user = User(username=username, email=email, is_superuser=administrator)
    return user, _save_with_new_password(user)


@transaction.atomic
def create_user(*, username: str, email: str = "", administrator: bool = False, actor: Actor) -> tuple[User, str]:
    require_administrator(actor)
    user, password = new_account(username, email, administrator=administrator)
    audit(actor, "user.create", user, administrator=administrator)
    return user, password


@transaction.atomic
def reset_password(*, user: User, actor: Actor) -> str:
    require_administrator(actor)
    password = _save_with_new_password(user)
    lift_lockout(username=user.username)
    audit(actor, "user.reset_password", user)
    return password


@transaction.atomic
def set_active(*, user: User, active: bool, actor: Actor) -> None:
    """An inactive account cannot sign in, and its tokens stop working."""
    require_administrator(actor)
    if user == actor.user and not active:
        raise Refusal("You cannot deactivate your own account.")
    if apply_changes(user, {"is_active": active}):
        user.save(update_fields=["is_active"])
        audit(actor, "user.activate" if active else "user.deactivate", user)


@transaction.atomic
def set_email(*, user: User, email: str, actor: Actor) -> None:
    require_administrator(actor)
    if changes := apply_changes(user, {"email": email}):
        save_valid(user)
        audit(actor, "user.set_email", user, **changes)


@transaction.atomic
def create_token(
    *, user: User, name: str, read_only: bool = False, days: int = TOKEN_DAYS, actor: Actor
) -> tuple[Token, str]:
    """The token and its secret, of which only a hash is kept."""
    _require_owner(user, actor)
    if not 1 <= days <= MAX_TOKEN_DAYS:
        raise Refusal(f"A token lasts from 1 to {MAX_TOKEN_DAYS} days, not {days}.")
    if not 1 <= len(name) <= 100:
        raise Refusal("A token needs a name of up to 100 characters.")
    token, secret = Token.objects.create(user=user, expiry=timedelta(days=days), name=name, read_only=read_only)
    audit(actor, "token.create", token, read_only=read_only, days=days)
    return token, secret


@transaction.atomic
def revoke_token(*, token: Token, actor: Actor) -> None:
    _require_owner(token.user, actor)
    audit(actor, "token.revoke", token)
    token.delete()


def _require_owner(user: User, actor: Actor) -> None:
    require_write_access(actor)
    if actor.user not in {None, user}:
        raise PermissionDenied("Tokens are personal.")


def _save_with_new_password(user: User) -> str:
    password = secrets.token_hex(10)
    user.set_password(password)
    save_valid(user)
    return password
