"""Backup and restore.

`backups/` holds a backup of each release, which every later one must open. `python -m tests.portal.backups` writes
the current version's. Run it whenever an unreleased migration is rewritten, and never for a released version.
"""

import hashlib
import json
import os
import random
import shutil
import threading
import zipfile
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest
from django.db import connection

from labs.access import OPERATOR
from labs.models import Lab
from portal import backup
from portal.restore import restore_backup
from pozzolan.errors import Refusal
from tests.portal.test_access import MODEL, fill
from tests.support import commands, team
from tests.support.installation import Installation
from tests.support.services import free_port, listens, wait_for

RELEASES = sorted(path.parent for path in (Path(__file__).parent / "backups").glob("*/backup.zip"))


def questions(folder):
    """Each command by the file in `folder` that keeps its answer. The predictions are for the export's rows."""
    return {
        folder / "export.csv": ["export", "--project=deck"],
        folder / "decisions.csv": ["decisions", MODEL, "--project=deck"],
        folder / "predictions.csv": ["predict", folder / "export.csv", "--project=deck", f"--model={MODEL}"],
    }


def write_backup_and_answers(folder):
    project = team.new_project("Deck")
    fill(project, team.join(project, "manager", "manager", "North"))
    Lab.objects.create(name="Deleted, with the highest id").delete()
    commands.run("backup", folder / "backup.zip")
    for file, arguments in questions(folder).items():
        file.write_bytes(commands.run(*arguments).stdout_bytes)


def contents(file):
    """Postgres orders the keys of JSON in its own way, so that is compared by value."""

    def by_value(cell):
        return json.loads(cell) if isinstance(cell, str) and cell[:2] in {'{"', '["', "[{", "[["} else cell

    with backup.open_backup(file) as (archive, manifest):
        rows = {name: archive.read(backup.member_of(name)).splitlines() for name in manifest["tables"]}
    return {
        name: (table["last_id"] or 0, [list(map(by_value, json.loads(row))) for row in rows[name]])
        for name, table in manifest["tables"].items()
    }


def rewritten(file, change):
    """A backup that is changed, but whose zip is sound."""
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[backup.MANIFEST])
    change(members, manifest)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (members | {backup.MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return file


@pytest.fixture
def small_backup(project, tmp_path):
    backup.write_backup(tmp_path / "small.zip")
    return tmp_path / "small.zip"


def test_everything_is_the_same_after_a_move_to_sqlite_and_back(transactional_db, installation, tmp_path):
    write_backup_and_answers(tmp_path)
    first, last = tmp_path / "backup.zip", tmp_path / "last.zip"
    assert first.stat().st_mode & 0o777 == 0o600
    stops = [Installation(tmp_path / "embedded", DATABASE_URL="")] if os.environ["DATABASE_URL"] else []
    for stop in [*stops, installation]:
        stop.run("restore", last if last.exists() else first)
        stop.run("backup", last)
        assert contents(last) == contents(first)
    for file, arguments in questions(tmp_path).items():
        assert [*stops, installation][0].run(*arguments).stdout == file.read_text()


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_the_backup_of_each_release_opens(release, installation):
    installation.run("restore", release / "backup.zip")
    for file, arguments in questions(release).items():
        then = pd.read_csv(file)
        pd.testing.assert_frame_equal(installation.table(*arguments)[then.columns], then)
    assert len(installation.json("specimen", "due", "--project=deck")) == 4  # One cube of each batch is untested.
    installation.run("lab", "add", "Added later", "--project=deck")


def test_there_is_a_backup_to_open():
    assert RELEASES


def test_a_backup_of_an_older_schema_is_migrated_forward(small_backup, installation):
    def before_a_column_was_added(members, manifest):
        manifest["migrations"] = [[app, name] for app, name in manifest["migrations"] if app != "axes" or name < "0009"]
        older = backup.tables_after([tuple(migration) for migration in manifest["migrations"]])
        manifest["tables"] = {name: manifest["tables"][name] for name in older}
        manifest["tables"]["axes_accesslog"]["columns"].remove("session_hash")

    installation.run("restore", rewritten(small_backup, before_a_column_was_added))
    installation.run("migrate", "--check")


def test_writers_go_on_during_a_backup_which_holds_none_of_their_rows(project, tmp_path, monkeypatch):
    write_table, written = backup._write_table, []

    def write_meanwhile():
        written.append(team.new_project(f"Meanwhile {len(written)}"))
        connection.close()

    def write_table_after_a_writer(*arguments):
        writer = threading.Thread(target=write_meanwhile)
        writer.start()
        writer.join()
        return write_table(*arguments)

    monkeypatch.setattr(backup, "_write_table", write_table_after_a_writer)
    tables = backup.write_backup(tmp_path / "backup.zip")["tables"]
    assert (len(written), OPERATOR.projects().count()) == (len(tables), len(tables) + 1)
    assert (tables["labs_project"]["rows"], tables["labs_auditentry"]["rows"]) == (1, 1)


def test_a_backup_that_fails_keeps_the_one_before_and_no_other_file_is_overwritten(small_backup, monkeypatch):
    before, notes = small_backup.read_bytes(), small_backup.with_name("notes.txt")
    notes.write_text("Years of work")
    assert "not a backup" in commands.refusal("backup", notes)

    def fill_the_disk(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(backup, "_write_table", fill_the_disk)
    assert "No space left" in commands.refusal("backup", small_backup)
    assert (small_backup.read_bytes(), sorted(small_backup.parent.iterdir())) == (before, [notes, small_backup])


def test_a_backup_signs_nobody_in(viewer, tmp_path):
    assert viewer.browser.session.exists(viewer.browser.session.session_key)
    assert backup.write_backup(tmp_path / "backup.zip")["tables"]["django_session"]["rows"] == 0


def test_a_changed_byte_or_a_cut_is_refused_unless_the_contents_are_untouched(small_backup):
    sound, expected, chance = small_backup.read_bytes(), contents(small_backup), random.Random(0)
    refused = 0
    for at in chance.sample(range(len(sound)), 200):
        for damaged in (sound[:at], sound[:at] + bytes([sound[at] ^ chance.randrange(1, 256)]) + sound[at + 1 :]):
            small_backup.write_bytes(damaged)
            try:
                assert contents(small_backup) == expected
            except Refusal:
                refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda members, manifest: members.update({"labs_project.jsonl": b""}), "damaged"),
        (lambda members, manifest: members.pop("labs_project.jsonl"), "damaged"),
        (lambda members, manifest: manifest.update(format=backup.FORMAT + 1), "a later Pozzolan"),
        (lambda members, manifest: manifest["migrations"].append(["labs", "9999_future"]), "a later one"),
        (lambda members, manifest: None, "Another process|not empty"),
    ],
)
def test_restore_refuses(small_backup, change, cause):
    with pytest.raises(Refusal, match=cause):
        restore_backup(rewritten(small_backup, change))
    assert OPERATOR.projects().count() == 1


def test_restore_refuses_an_idle_server_and_after_a_failure_leaves_the_database_empty(small_backup, installation):
    def lose_the_project(members, manifest):
        members["labs_project.jsonl"] = b""
        manifest["tables"]["labs_project"]["sha256"] = hashlib.sha256(b"").hexdigest()

    port = free_port()
    with installation.running("web", f"--port={port}"):
        wait_for(lambda: listens(port), "the web server")
        urlopen(f"http://127.0.0.1:{port}/health/").close()
        assert "Another process" in installation.run("restore", small_backup, exit_code=1).stderr
    broken = rewritten(shutil.copy(small_backup, small_backup.with_name("broken.zip")), lose_the_project)
    assert "nothing was restored" in installation.run("restore", broken, exit_code=1).stderr
    installation.run("restore", small_backup)
    assert "not empty" in installation.run("restore", small_backup, exit_code=1).stderr
