"""Walks the URL configuration, so that a new route is tested without anyone listing it."""

import re
from collections import ChainMap
from datetime import timedelta
from itertools import product
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from experiments.services.comparisons import request_comparison
from experiments.services.ranking import save_ranking
from experiments.services.registry import approve
from experiments.services.studies import start_study
from experiments.services.surprises import screen_new_results
from experiments.services.training import request_explanation, request_training
from labs.access import OPERATOR
from labs.projects import add_lab
from labs.rest.views import ProjectViewSet, ViewSet
from labs.web.pages import Page, ProjectPage
from mixes.models import Mix
from mixes.services.batches import SpecimenGroup, cast_batch
from mixes.services.bench import record_test
from mixes.services.materials import save_material
from mixes.services.mixes import update_mix
from mixes.services.results import log_result
from pozzolan.examples import QUATERNARY_CSV
from tests.support import team

pytestmark = pytest.mark.django_db

# In every name of the closed project. It is markup too, so a page that fails to escape it is caught.
SECRET = "classified"
MARKUP = f'{SECRET}<img src="x">'
MODEL = f"{SECRET}<img>"
METHODS = ["get", "post", "put", "patch", "delete"]
PUBLIC = ("admin/", "api/schema/", "api/docs/", "health/")
# The closed project is filled first, so its first row of each table has the id 1.
ARGUMENTS = {"model": MODEL, "name": f"slag__{SECRET}", "extension": "csv"}
ARGUMENTS_BELOW = {
    "quality": {"table": "statistics"},
    "rankings": {"table": "ranking"},
    "studies": {"table": "mixes", "kind": "carbon"},
    "explanations": {"table": "contributions", "kind": "shap"},
    "comparisons": {"figure": "parity"},
}


def walk(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from walk(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            view = pattern.callback
            yield prefix + str(pattern.pattern), getattr(view, "cls", getattr(view, "view_class", type(view)))


VIEWS = {route: view for route, view in walk(get_resolver().url_patterns) if not route.startswith(PUBLIC)}
IN_PROJECT = [route for route in VIEWS if ":project>" in route]
OF_ONE_ROW = [route for route in IN_PROJECT if re.search(r":(pk|model|name)>", route)]


def address(route, project):
    below = [values for part, values in ARGUMENTS_BELOW.items() if f"/{part}/" in route]
    arguments = ChainMap({"project": project}, *below, ARGUMENTS)
    return "/" + re.sub(r"<\w+:(\w+)>", lambda found: arguments.get(found[1], "1"), route)


def client_of(person, route):
    return person.api_client() if route.startswith("api/") else person.browser


def stored_rows():
    tables = [
        model for app in ("labs", "worker", "mixes", "experiments") for model in apps.get_app_config(app).get_models()
    ]
    return {
        model: list(model.objects.order_by("pk").values())
        for model in tables
        if model.__name__ not in {"Token", "User"}
    }


def cast_and_test(project, manager):
    """Two batches by each of two labs, with one weak cube in each, so that every quality page has rows to show."""
    mix = update_mix(mix=Mix.objects.earliest("pk"), specified_strength_mpa=30, reason=MARKUP, actor=manager.actor)
    other_lab = add_lab(project=project, name=f"{MARKUP} 2", actor=manager.actor)
    cubes = [SpecimenGroup(count=4, ages_days=[28])]
    cast = {
        "mix": mix,
        "cast_date": timezone.localdate() - timedelta(days=28),
        "specimen_set": cubes,
        "actor": OPERATOR,
    }
    for lab, number in product([mix.lab, other_lab], [1, 2]):
        batch = cast_batch(lab=lab.name, code=f"{MARKUP}{number}", **cast)
        for specimen, load_kn in zip(batch.specimens.all(), [900, 900, 600], strict=False):
            record_test(specimen=specimen, readings={"load_kn": load_kn}, actor=OPERATOR)


def fill(project, manager):
    header, *rows = QUATERNARY_CSV.read_text().splitlines()
    text = "\n".join([f"{header},slag__{SECRET}", *(f"{SECRET}<img>{row},{SECRET}<img>" for row in rows)])
    team.import_file(manager, text, name=f"{MARKUP}.csv", mapping={f"slag__{SECRET}": "keep"})
    asked = {"actor": manager.actor}
    save_material(project=project, name=ARGUMENTS["name"], label=MARKUP, **asked)
    cast_and_test(project, manager)
    request_training(project=project, target=team.STRENGTH, name=MODEL, learner="xgboost", queue=True, **asked)
    team.work_off(project)
    request_explanation(version=approve(version=project.versions.get(), note=MARKUP, **asked), queue=True, **asked)
    team.work_off(project)
    log_result(mix=Mix.objects.first(), property=team.STRENGTH, value=250, age_days=28, **asked)
    screen_new_results()
    save_ranking(project=project, name=MARKUP, maximize=[f"{team.STRENGTH}@28"], **asked)
    request_comparison(project=project, target=team.STRENGTH, learners=["ridge", "knn"], queue=True, **asked)
    team.work_off(project)
    start_study(project=project, kind="carbon", parameters={}, **asked)


def add_more(project):
    """Another row for every list, by other people."""
    for number in range(2):
        person = team.join(project, f"{SECRET}-{number}", "manager", f"{MARKUP} lab {number}")
        asked = {"project": project, "actor": person.actor}
        team.import_file(person, f"mix,cement_kg_m3,water_kg_m3,slump_mm\n{SECRET}{number},350,175,80\n")
        cast_batch(
            mix=Mix.objects.latest("pk"), specimen_set=[SpecimenGroup(count=2, ages_days=[1])], actor=person.actor
        )
        save_ranking(maximize=[f"{team.STRENGTH}@28"], **asked)
        start_study(kind="carbon", parameters={}, **asked)
        request_training(target=team.STRENGTH, name=[MODEL, SECRET][number], learner="ridge", queue=True, **asked)
        team.work_off(project)
    request_comparison(target=team.STRENGTH, learners=["ridge"], queue=True, **asked)
    team.work_off(project)
    log_result(mix=Mix.objects.first(), property=team.STRENGTH, value=260, age_days=28, actor=person.actor)
    screen_new_results()


def query_count(person, route):
    client = client_of(person, route)
    client.get(address(route, person.project.slug))
    with CaptureQueriesContext(connection) as queries:
        client.get(address(route, person.project.slug))
    return len(queries)


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        call_command("flush", interactive=False)
        closed = team.new_project(f"Closed {MARKUP}")
        manager = team.join(closed, f"{SECRET}-manager", "manager", MARKUP)
        fill(closed, manager)
        log_result(mix=Mix.objects.first(), property="slump_mm", value=80, actor=manager.actor)
        few_rows_queries = {route: query_count(manager, route) for route in VIEWS}
        add_more(closed)
        viewer = team.join(closed, f"{SECRET}-viewer", "viewer", MARKUP)
        outsider = team.join(team.new_project("Own"), "outsider", "manager", "South")
    yield SimpleNamespace(
        closed=closed.slug, manager=manager, viewer=viewer, outsider=outsider, queries=few_rows_queries
    )
    with django_db_blocker.unblock():
        call_command("flush", interactive=False)


def test_every_view_derives_from_a_base_that_enforces_access():
    assert len(IN_PROJECT) > 50
    assert [route for route, view in VIEWS.items() if not issubclass(view, Page | ViewSet)] == []
    assert [route for route in IN_PROJECT if not issubclass(VIEWS[route], ProjectPage | ProjectViewSet)] == []


def test_the_admin_site_serves_only_the_account_pages():
    served = {route for route, _ in walk(get_resolver().url_patterns) if route.startswith("admin/")}
    pages = ["", "login/", "logout/", "password_change/", "password_change/done/", "jsi18n/"]
    assert served == {f"admin/{page}" for page in pages}


@pytest.mark.parametrize("route", VIEWS)
def test_a_stranger_is_asked_to_sign_in(world, route):
    for method in METHODS:
        response = getattr(Client(), method)(address(route, world.closed))
        assert response.status_code == 401 or response["Location"].startswith("/admin/login/")


@pytest.mark.parametrize("route", IN_PROJECT)
def test_to_an_outsider_a_project_looks_like_one_that_does_not_exist(world, route):
    client = client_of(world.outsider, route)
    for method in METHODS:
        closed, missing = (getattr(client, method)(address(route, slug)) for slug in (world.closed, "missing"))
        assert (closed.status_code, closed.getvalue()) == (404, missing.getvalue())


@pytest.mark.parametrize("route", OF_ONE_ROW)
def test_a_foreign_row_cannot_be_reached_through_ones_own_project(world, route):
    client, before = client_of(world.outsider, route), stored_rows()
    for method in METHODS:
        response = getattr(client, method)(address(route, "own"))
        assert response.status_code in {404, 405}
    assert stored_rows() == before


@pytest.mark.parametrize("route", [route for route in VIEWS if route not in OF_ONE_ROW])
def test_no_list_filter_count_or_choice_shows_another_project(world, route):
    client = client_of(world.outsider, route)
    for query in ["", "?format=csv", "?_facets=True", "?lab__id__exact=1", "?project__id__exact=1"]:
        response = client.get(address(route, "own") + query)
        assert response.status_code < 500
        assert SECRET.encode() not in response.getvalue()


@pytest.mark.parametrize("route", IN_PROJECT)
def test_a_manager_reaches_every_route_and_users_text_stays_text(world, route):
    response = client_of(world.manager, route).get(address(route, world.closed))
    assert response.status_code in {200, 405}
    if response["Content-Type"].startswith("text/html"):
        assert f"{SECRET}<img".encode() not in response.getvalue()


@pytest.mark.parametrize("route", VIEWS)
def test_more_rows_take_no_more_queries(world, route):
    assert query_count(world.manager, route) <= world.queries[route]


@pytest.mark.parametrize("route", IN_PROJECT)
def test_neither_a_viewer_nor_a_read_only_token_changes_anything(world, route):
    clients = [client_of(world.viewer, route)]
    if route.startswith("api/"):
        clients.append(world.manager.api_client(read_only=True))
    before = stored_rows()
    for client in clients:
        for method in METHODS[1:]:
            values = {"reason": "none", "decision": "reject", "label": "changed", "action": "discard"}
            response = getattr(client, method)(address(route, world.closed), values)
            only_reads = route.endswith(("/predict/", "/explain/", "/assess/"))
            assert response.status_code in ({200, 400, 403, 405} if only_reads else {403, 405})
    assert stored_rows() == before
