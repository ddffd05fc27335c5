import pytest

from labs.blobs import CHUNK_BYTES, read_blob, store_blob
from labs.models import Blob, BlobChunk
from pozzolan.errors import Refusal
from tests.support import commands, team


def test_a_manager_brings_in_a_second_lab_and_its_people(manager):
    added = manager.api("POST", "members/", {"username": "new", "lab": "South", "role": "technician"}, status=201)
    assert manager.project.memberships.get(user__username="new").user.check_password(added["password"])
    assert manager.api("GET", "labs/?format=csv", status=200).split() == ["name", "North", "South"]
    changed = manager.api("PATCH", f"members/{added['id']}/", {"role": "scientist"}, status=200)
    assert (changed["role"], changed["lab"], changed["password"]) == ("scientist", "South", None)
    manager.api("DELETE", f"members/{added['id']}/", status=204)
    actions = [entry["action"] for entry in manager.api("GET", "audit-log/", status=200)["results"]]
    assert actions[:4] == ["member.remove", "member.update", "member.add", "project.add_lab"]


def test_adding_someone_who_has_an_account_leaves_their_password_alone(manager):
    other = team.join(team.new_project("Other"), "other", "viewer", "South")
    added = manager.api("POST", "members/", {"username": "other", "lab": "South", "role": "viewer"}, status=201)
    other.user.refresh_from_db()
    assert added["password"] is None
    assert other.user.check_password(team.PASSWORD)


def test_a_scientist_does_not_manage_members(scientist):
    refused = scientist.api("POST", "members/", {"username": "new", "lab": "North", "role": "manager"}, status=403)
    assert refused == {"causes": ["This needs the manager role, and you are a scientist in Bridge deck."]}


def test_the_only_manager_cannot_leave_or_step_down(manager):
    path = f"members/{manager.project.memberships.get().pk}/"
    assert "only manager" in manager.api("DELETE", path, status=400)["causes"][0]
    assert "only manager" in manager.api("PATCH", path, {"role": "viewer"}, status=400)["causes"][0]


def test_a_refused_member_leaves_no_lab_or_account_behind(manager):
    manager.api("POST", "members/", {"username": "new", "lab": "x" * 201, "role": "viewer"}, status=400)
    assert [user["username"] for user in commands.data("user", "list")] == ["manager"]


def test_the_operator_sets_up_a_project_from_the_command_line(transactional_db):
    commands.run("project", "add", "Harbour wall", "--lab", "North")
    commands.run("member", "add", "first", "--project", "harbour WALL", "--lab", "South", "--role", "viewer")
    commands.run("member", "set", "first", "--project", "harbour-wall", "--role", "scientist")
    assert commands.data("member", "list", "--project", "harbour-wall") == [
        {"username": "first", "lab": "South", "role": "scientist"}
    ]
    assert "already has the address" in commands.refusal("project", "add", "Harbour wall!")
    assert "There are: harbour-wall." in commands.refusal("lab", "list", "--project", "missing")


def test_a_blob_comes_back_whole_and_is_stored_once(project):
    content = bytes(range(256)) * (CHUNK_BYTES // 100)
    assert store_blob(project, content) == store_blob(project, content)
    assert BlobChunk.objects.count() == 3
    assert read_blob(Blob.objects.get()) == content


def test_a_damaged_blob_is_refused(project):
    blob = store_blob(project, b"x" * (CHUNK_BYTES + 1))
    blob.chunks.filter(position=1).delete()
    with pytest.raises(Refusal, match="damaged"):
        read_blob(blob)


def test_the_list_of_members_links_to_their_pages_only_for_a_manager(project, technician, manager):
    link = project.memberships.get(user=technician.user).get_absolute_url()
    assert link in manager.browser.get(project.url("members")).text
    assert link not in technician.browser.get(project.url("members")).text
