import base64
from datetime import timedelta

from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from labs.models import Token, User
from tests.support import commands, team
from tests.support.team import PASSWORD


def basic(username, password):
    return APIClient(headers={"Authorization": "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()})


def bearing(secret):
    return APIClient(headers={"Authorization": f"Token {secret}"})


def sign_in(username, password):
    client = Client()
    client.post("/admin/login/", {"username": username, "password": password})
    return client.get("/").status_code == 200


def test_a_member_who_is_not_staff_signs_in(viewer):
    assert sign_in("viewer", PASSWORD)
    assert not sign_in("viewer", "wrong")


def test_ten_wrong_passwords_lock_the_page_and_the_api_until_a_reset(viewer):
    for _ in range(5):
        sign_in("viewer", "wrong")
        basic("viewer", "wrong").post("/api/v1/sign-in/", {"name": "notebook"})
    assert not sign_in("viewer", PASSWORD)
    assert basic("viewer", PASSWORD).post("/api/v1/sign-in/", {"name": "notebook"}).status_code != 201
    assert sign_in("viewer", commands.run("user", "password", "viewer").stdout.strip())


def test_a_password_gives_a_token_that_is_stored_only_as_a_hash_and_can_be_revoked(viewer):
    created = basic("viewer", PASSWORD).post("/api/v1/sign-in/", {"name": "notebook"}).json()
    client = bearing(created["token"])
    assert [project["slug"] for project in client.get("/api/v1/projects/").json()["results"]] == ["bridge-deck"]
    assert created["token"] not in str(list(Token.objects.values())) + client.get("/api/v1/tokens/").text
    assert client.delete(f"/api/v1/tokens/{created['token_key']}/").status_code == 204
    assert client.get("/api/v1/projects/").status_code == 401


def test_a_token_cannot_make_another(viewer):
    assert viewer.api_client().post("/api/v1/sign-in/", {"name": "copy"}).status_code == 401


def test_nobody_revokes_another_persons_token(viewer, manager):
    viewer.api_client()
    key = Token.objects.get().token_key
    assert manager.api_client().delete(f"/api/v1/tokens/{key}/").status_code == 404
    assert manager.browser.post(f"/tokens/{key}/revoke/").status_code == 404


def test_an_expired_token_is_refused(viewer):
    client = viewer.api_client()
    Token.objects.update(expiry=timezone.now() - timedelta(seconds=1))
    assert client.get("/api/v1/projects/").status_code == 401


def test_deactivating_an_account_stops_its_password_and_its_tokens(viewer):
    client = bearing(commands.run("token", "add", "viewer").stdout.strip())
    assert client.get("/api/v1/projects/").status_code == 200
    commands.run("user", "set", "viewer", "--inactive")
    assert client.get("/api/v1/projects/").status_code == 401
    assert not sign_in("viewer", PASSWORD)


def test_only_an_administrator_creates_projects_and_manages_accounts(manager, viewer):
    assert manager.api_client().post("/api/v1/projects/", {"name": "Mine"}).status_code == 403
    for page in [
        "/new-project/",
        "/accounts/",
        f"/accounts/{viewer.user.pk}/",
        f"/accounts/{viewer.user.pk}/password/",
    ]:
        assert manager.browser.post(page).status_code == 403
    User.objects.filter(username="manager").update(is_superuser=True)
    assert manager.api_client(read_only=True).post("/api/v1/projects/", {"name": "Mine"}).status_code == 403
    assert manager.api_client().post("/api/v1/projects/", {"name": "Mine", "lab": "North"}).json()["slug"] == "mine"
    password = manager.browser.post(f"/accounts/{viewer.user.pk}/password/").context["secret"]
    assert sign_in("viewer", password)


def test_an_address_can_be_given_later(viewer):
    assert "valid email" in commands.refusal("user", "set", "viewer", "--email", "nowhere")
    commands.run("user", "set", "viewer", "--email", "first@example.org")
    administrator = team.Person(User.objects.create_user("administrator", is_superuser=True), viewer.project)
    page = f"/accounts/{viewer.user.pk}/"
    assert "first@example.org" in administrator.browser.get(page).text
    administrator.browser.post(page, {"email": "second@example.org", "active": "on"})
    viewer.user.refresh_from_db()
    assert (viewer.user.email, viewer.user.is_active) == ("second@example.org", True)
