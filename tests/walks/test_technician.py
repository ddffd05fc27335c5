"""A technician's day on a tablet. At the bench it takes the keyboard alone."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from mixes.models import Result
from mixes.services.batches import SpecimenGroup, cast_batch
from mixes.services.mixes import create_mix
from tests.support.browser import check_accessibility, press, signed_in, upload
from tests.support.team import PASSWORD

TABLET = {"width": 820, "height": 1180}


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def follow(page, name):
    tab_to(page, page.get_by_role("link", name=name, exact=True).first)
    check_accessibility(page)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def type_in(page, label, text):
    """Into the field that has the focus, which must be this one."""
    expect(page.get_by_label(label, exact=True).first).to_be_focused()
    check_accessibility(page)
    page.keyboard.type(text)


def fill(page, field, text):
    tab_to(page, field)
    page.keyboard.type(text)


def expect_specimen(page, code):
    expect(page.get_by_role("heading", level=1)).to_have_text(f"B001 / {code}")


def cast(page):
    page.goto("/projects/bridge-deck/batches/new/")
    type_in(page, "Mix", "C30")
    fill(page, page.get_by_label("Cast date"), f"{datetime.now(UTC) - timedelta(days=28):%m%d%Y}")
    fill(page, page.locator("[name='0-ages_days']"), "28, 56")
    tab_to(page, page.get_by_text("More kinds of specimen"))
    page.keyboard.press("Enter")
    for number, test in [(1, "Charge"), (2, "Mass")]:
        for name, text in {"count": "1", "test": test, "ages_days": "28", "specimen_size_mm": "100"}.items():
            fill(page, page.locator(f"[name='{number}-{name}']"), text)
    tab_to(page, page.get_by_text("Exposure, such as acid").nth(2))
    page.keyboard.press("Enter")
    fill(page, page.locator("[name='2-exposure']"), "H2SO4")
    fill(page, page.locator("[name='2-exposure_days']"), "21")
    fill(page, page.get_by_label("Slump, mm"), "80\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("B001")


@pytest.fixture
def mix(project, technician):
    return create_mix(project=project, code="C30", specified_strength_mpa=30, actor=technician.actor)


def test_a_technician_casts_enters_a_days_breaks_without_the_mouse_and_uploads_a_sheet(
    project, mix, live_server, browser
):
    load = "Load at failure, kN"
    with signed_in(browser, live_server.url, "technician", PASSWORD, viewport=TABLET, locale="en-US") as page:
        outcome = page.locator("#outcome")
        cast(page)
        check_accessibility(page)
        page.goto("/")
        follow(page, "5 specimens due today in Bridge deck")
        expect(page.get_by_role("link", name="Start testing")).to_be_focused()
        page.keyboard.press("Enter")

        # 675 kN on 150 by 150 mm shows as it is typed, and two presses store it once.
        type_in(page, load, "675")
        expect(outcome).to_contain_text("30 MPa")
        assert page.evaluate("document.documentElement.scrollWidth") <= TABLET["width"]
        page.keyboard.type("\n\n")
        expect_specimen(page, 2)

        # A slipped point is queried, and Enter alone does not get past the query.
        type_in(page, load, "72")
        expect(outcome).to_contain_text("It would then be 32 MPa")
        page.keyboard.press("Enter")
        expect(outcome).to_contain_text("Nothing was saved")
        type_in(page, load, "720\n")
        expect_specimen(page, 3)

        # A measured side, and a load that really was that low.
        expect(page.get_by_label(load)).to_be_focused()
        page.keyboard.press("Shift+Tab")
        type_in(page, "Length, mm", "148\n")
        type_in(page, load, "88,8")
        expect(outcome).to_contain_text("This gives 4 MPa")
        page.keyboard.press("Tab")
        page.keyboard.type(" \n")
        expect_specimen(page, 7)

        # It was 888 after all.
        expect(page.get_by_label("Charge passed, C")).to_be_focused()
        follow(page, "Correct B001 / 3")
        type_in(page, load, "888\n")
        type_in(page, "Reason for the correction", "Misread the dial\n")
        expect_specimen(page, 7)

        type_in(page, "Charge passed, C", "2000\n")
        expect_specimen(page, 8)
        type_in(page, "Mass before, g", "2400\n")
        type_in(page, "Mass after, g", "2280\n")
        expect(page.get_by_text("Nothing is left to test today")).to_be_visible()

        # A void brings its specimen back, and a write-off takes it away.
        follow(page, "Void B001 / 2")
        type_in(page, "Reason", "Wrong cube\n")
        expect(page.get_by_label(load)).to_be_focused()
        expect(page.get_by_role("row", name=re.compile("voided.*32 MPa, reason: Wrong cube"))).to_be_visible()
        follow(page, "Write off")
        type_in(page, "Reason", "Lost\n")
        expect(page.get_by_text("Nothing is left to test today")).to_be_visible()

        page.goto(project.get_absolute_url())
        upload(page, "rcpt.csv", "Mix,Age (days),RCPT (coulombs)\nC30,56,1450\nC30,90,1100\n")
        press(page, "Import")
        press(page, "See the results")
        expect(page.get_by_role("row").filter(has_text="1450 C")).to_contain_text("56 days")

        stored = page.request.get(f"/api/v1/projects/{project.slug}/results/").json()["results"]
    assert [result["value"] for result in stored] == pytest.approx([80, 30, 40, 2000 * 0.95**2, 5, 1450, 1100])


def type_across_a_load(page, before, during, after):
    """The last of `before` sends a request, which is kept waiting while `during` is typed."""
    waiting = []
    page.route(re.compile(r"/specimens/\d+/$"), lambda route: waiting.append(route), times=1)
    old = page.locator("#page").element_handle()
    page.keyboard.type(before)
    page.keyboard.type(during)
    while not waiting:
        page.wait_for_timeout(10)
    waiting[0].continue_()
    page.wait_for_function("old => !old.isConnected", arg=old)
    page.keyboard.type(after)


def test_keys_typed_while_the_next_specimen_loads_are_kept_whole_or_not_at_all(
    project, mix, technician, live_server, browser
):
    cast_date = datetime.now(UTC).date() - timedelta(days=28)
    cast_batch(mix=mix, cast_date=cast_date, specimen_set=[SpecimenGroup(6, [28])], actor=technician.actor)
    with signed_in(browser, live_server.url, "technician", PASSWORD) as page:
        load, stopped = page.get_by_label("Load at failure, kN"), page.get_by_role("alertdialog")
        page.goto(project.url("due"))
        expect(page.get_by_role("link", name="Start testing")).to_be_focused()
        type_across_a_load(page, "\n", "67", "5")
        type_across_a_load(page, "\n", "\n45", "2.5")
        type_across_a_load(page, "\n", "690\n7", "00")
        expect_specimen(page, 4)
        expect(load).to_have_value("700")

        # 70 kN is queried, so the next cube's load has nowhere to go, and its tail must not replace the 70.
        load.fill("70")
        type_across_a_load(page, "\n", "1", "650\n")
        expect(stopped).to_contain_text("was not entered")
        page.keyboard.press("Escape")
        expect(load).to_have_value("70")
        type_in(page, "Load at failure, kN", "700\n")
        expect_specimen(page, 5)

        page.go_back()
        expect_specimen(page, 4)
    assert [result.details["load_kn"] for result in Result.objects.order_by("pk")] == [675, 452.5, 690, 700]
