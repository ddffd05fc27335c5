import os

import pytest

from tests.support.browser import signed_in
from tests.walks.tutorial import follow_the_tutorial


@pytest.mark.skipif(bool(os.environ["DATABASE_URL"]), reason="the demo is for the embedded database")
def test_the_demo_fills_two_projects_for_the_tutorial_and_a_second_run_changes_nothing(installation, browser):
    def state():
        return [installation.json("jobs", "--project", project) for project in ("quaternary-binders", "yeh-1998")]

    with installation.serving("demo") as server, signed_in(browser, server.url, "admin", server.password) as page:
        follow_the_tutorial(page)
        assert "Port" in installation.run("serve", "--port", server.url.rpartition(":")[2], exit_code=1).stderr
    before = state()
    assert [[job["title"].split()[0] for job in reversed(jobs) if job["status"] == "done"] for jobs in before] == [
        ["Import", "Train", "Explain"],
        ["Import", "Train", "Explain", "Import", "Retrain"],
    ]
    with installation.serving("demo") as again:
        assert again.password == server.password
    assert state() == before
    rankings = installation.json("rankings", "--project", "quaternary-binders")
    assert [ranking["winner"] for ranking in rankings] == ["BM-1-N3"] * 2  # The demo's, and the reader's.
