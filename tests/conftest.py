import os
from pathlib import Path

import pytest

from experiments.services.registry import approve
from experiments.services.training import request_training
from pozzolan.examples import QUATERNARY_CSV
from tests.support import team
from tests.support.browser import chromium
from tests.support.installation import new_installation


@pytest.fixture(scope="session")
def reference_data():
    """Other people's files, which may not ship with the project."""
    folder = Path(os.environ.get("POZZOLAN_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: set POZZOLAN_REFERENCE_DATA to its folder")
    return folder


@pytest.fixture
def project(transactional_db):
    """With real commits, which jobs and their heartbeats need."""
    return team.new_project("Bridge deck")


@pytest.fixture
def viewer(project):
    return team.join(project, "viewer", "viewer", "North")


@pytest.fixture
def technician(project):
    return team.join(project, "technician", "technician", "North")


@pytest.fixture
def southern_technician(project):
    return team.join(project, "southern-technician", "technician", "South")


@pytest.fixture
def scientist(project):
    return team.join(project, "scientist", "scientist", "North")


@pytest.fixture
def manager(project):
    return team.join(project, "manager", "manager", "North")


@pytest.fixture
def study(technician):
    """The import of the 13-mix study."""
    return team.import_file(technician, QUATERNARY_CSV)


@pytest.fixture
def train(project, scientist, study):
    def train(**choices):
        choices = {"target": team.STRENGTH, "name": "strength", "learner": "xgboost"} | choices
        request_training(project=project, **choices, queue=True, actor=scientist.actor)
        team.work_off(project)
        return project.versions.latest("pk")

    return train


@pytest.fixture
def champion(train, manager):
    return approve(version=train(), actor=manager.actor)


@pytest.fixture
def installation(tmp_path):
    with new_installation(tmp_path) as installation:
        yield installation


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser
