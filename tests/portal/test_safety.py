"""What holds with no setting changed."""

import io
import logging
import re
import subprocess
import sys
from contextlib import closing
from urllib.parse import unquote

import pytest
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.test import Client
from python_calamine import CalamineWorkbook

from labs.access import OPERATOR
from mixes.services.mixes import create_mix
from mixes.services.results import log_result
from pozzolan.sheets.limits import MAX_FILE_BYTES
from tests.support import commands, team
from tests.support.installation import Installation

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)"]


@pytest.fixture
def log(monkeypatch):
    """As the product's own handler writes it."""
    handler = next(handler for handler in logging.getLogger().handlers if handler.name == "stderr")
    monkeypatch.setattr(handler, "stream", io.StringIO())
    return handler.stream


def test_the_server_set_up_passes_djangos_checks_with_a_secret_that_only_its_owner_can_read(tmp_path):
    homes = [tmp_path / "one", tmp_path / "two"]
    Installation(homes[0], POZZOLAN_URL="https://pozzolan.example.org").run("check", "--deploy", "--fail-level=WARNING")
    subprocess.run([sys.executable, "-c", "import portal.settings"], env=Installation(homes[1]).environment, check=True)
    assert len({(home / "secret-key").read_text() for home in homes}) == 2
    assert [path.stat().st_mode & 0o777 for path in (homes[0], homes[0] / "secret-key")] == [0o700, 0o600]


def test_every_kind_of_page_allows_scripts_from_this_server_alone(viewer):
    for url in ["/", "/admin/password_change/", "/missing/", "/?q=%00", "/api/docs/"]:
        policy = viewer.browser.get(url)["Content-Security-Policy"]
        assert set(re.search(r"script-src ([^;]+)", policy)[1].split()) == {"'self'", "'unsafe-eval'"}
        assert "frame-ancestors 'none'" in policy


def test_another_site_cannot_act_through_a_signed_in_browser(manager):
    browser = manager.browser
    browser.handler.enforce_csrf_checks = True
    assert browser.post(manager.project.url("lab-new"), {"name": "East"}).status_code == 403
    url = f"/api/v1/projects/{manager.project.slug}/labs/"
    assert browser.post(url, {"name": "East"}, content_type="application/json").status_code == 403
    assert browser.get("/", headers={"Host": "elsewhere.example"}).status_code == 400


class Unread(io.BytesIO):
    def read(self, *size):
        raise AssertionError("The body was read.")

    readline = read


@pytest.mark.parametrize("url", ["/admin/login/", "/api/v1/projects/bridge-deck/imports/"])
@pytest.mark.parametrize(
    ("kind", "headers", "status"),
    [
        ("application/json", {"CONTENT_LENGTH": str(10 * 2**20 + 1)}, 413),
        ("application/x-www-form-urlencoded", {"CONTENT_LENGTH": str(10 * 2**20 + 1)}, 413),
        ("multipart/form-data; boundary=b", {"CONTENT_LENGTH": str(201 * 2**20 + 1)}, 413),
        ("application/json", {"HTTP_TRANSFER_ENCODING": "chunked"}, 411),
    ],
)
def test_a_body_past_the_limit_or_of_unknown_length_is_refused_unread(technician, url, kind, headers, status):
    response = technician.browser.generic("POST", url, CONTENT_TYPE=kind, **headers, **{"wsgi.input": Unread()})
    assert response.status_code == status
    assert settings.MAX_UPLOAD_BYTES > MAX_FILE_BYTES


def test_every_error_of_the_api_is_json(viewer):
    for path, status in [("missing/", 404), ("mixes/1/?format=csv", 404), ("mixes/?" + "a=1&" * 5001, 400)]:
        assert viewer.api("GET", path, status=status)["causes"]


def test_a_locked_database_gives_503_and_one_line_in_the_log_with_the_requests_id(technician, log):
    client, browser, project = technician.api_client(), technician.browser, technician.project
    is_sqlite = connection.vendor == "sqlite"
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as other, closing(connection):
        other.cursor().execute("BEGIN IMMEDIATE" if is_sqlite else "BEGIN; SELECT FROM labs_project FOR UPDATE")
        connection.cursor().execute("PRAGMA busy_timeout = 1" if is_sqlite else "SET lock_timeout = 1")
        responses = [
            client.post(f"/api/v1/projects/{project.slug}/mixes/", {"mix": "A"}),
            browser.post(project.url("mix-new"), {"code": "A", "mix": "A"}),
        ]
    for response, line in zip(responses, log.getvalue().splitlines(), strict=True):
        assert (response.status_code, response["Retry-After"]) == (503, "5")
        assert "Try again" in response.text
        assert f"[request {response['X-Request-ID']}]" in line


def test_a_fault_of_ours_shows_no_details_but_logs_them_with_the_requests_id(viewer, log, monkeypatch):
    monkeypatch.setattr(
        "labs.web.pages.Page.authorize", lambda page: connection.cursor().execute("SELECT inner_detail")
    )
    browser = viewer.browser
    browser.raise_request_exception = False
    response = browser.get("/")
    assert (response.status_code, "inner_detail" in response.text) == (500, False)
    assert re.search(rf"\[request {response['X-Request-ID']}\].*inner_detail", log.getvalue(), re.DOTALL)


def test_readiness_needs_no_sign_in_and_says_who_is_missing(db):
    assert Client().get("/health/ready/").json() == {"status": "ok", "scheduler": False, "workers": False}


def test_users_text_stays_text_in_sheets_and_file_names(technician):
    project, browser = technician.project, technician.browser
    for text in FORMULAS:
        mix = create_mix(project=project, code=text, actor=OPERATOR)
        log_result(mix=mix, property=team.STRENGTH, value=40, age_days=28, source=text, actor=OPERATOR)
    sheets = [technician.api("GET", path, status=200) for path in ("export.csv", "results/?format=csv")]
    for sheet in [*sheets, commands.run("export", "--project", project.slug).stdout]:
        assert [sheet.count(f"'{text}") for text in FORMULAS] == [sheet.count(text) for text in FORMULAS] == [2] * 4
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(browser.get(project.url("export", "xlsx")).getvalue()))
    header, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert sorted(row[header.index("mix")] for row in rows) == sorted(FORMULAS)  # A formula would read as its value.

    upload = team.import_file(technician, f"mix,age_days,{team.STRENGTH}\nA,28,40", name='../a"\r\nSet-Cookie: b.html')
    response = browser.get(f"{upload.get_absolute_url()}original/")
    assert re.fullmatch(r"attachment; filename\*=utf-8''[\w%.-]+", response["Content-Disposition"])
    assert "/" not in unquote(response["Content-Disposition"])
    assert "html" not in response["Content-Type"]
