"""The tutorial's steps in the browser, which start on the demo's home page."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import expect

from pozzolan.examples import QUATERNARY_CSV
from tests.support.browser import go_to, press

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


class Reader:
    """Notes the words that it finds on the pages, which must be all that the tutorial prints in bold."""

    def __init__(self, page):
        self.page, self.found = page, set()

    def press(self, *names):
        for name in names:
            press(self.page, name)
        self.found.update(names)

    def open(self, entry):
        go_to(self.page, entry)
        self.found.add(entry)

    def see(self, *texts):
        for text in texts:
            expect(self.page.get_by_text(text).first).to_be_visible()
        self.found.update(texts)


def follow_the_tutorial(page):
    reader = Reader(page)
    for section in (review_a_model, predict_a_strength, rank_mixes, break_a_cube, bring_a_spreadsheet):
        section(reader, page)
    assert set(re.findall(r"\*\*(.+?)\*\*", TUTORIAL.read_text())) - reader.found == set()


def review_a_model(reader, page):
    reader.see("Yeh 1998", "Results to check")
    reader.press("Compressive strength version 2")
    reader.see("Is it better?", "Is it sane?", "What changed in the data since version 1", "Acceptance")
    reader.press("Approve and put into service")
    expect(page.locator(".pz-badge").first).to_have_text("champion")
    reader.open("Models")
    reader.press("Compressive strength", "Roll back")
    reader.see("Version 1 goes back into service")
    reader.press("Roll back")
    reader.see("Version 1 back in service")


def predict_a_strength(reader, page):
    reader.open("Overview")
    expect(page.locator(".pz-stats")).to_contain_text("1,030")
    reader.press("Predict")
    page.get_by_label("Water, kg/m³").fill("170")
    reader.press("Predict")
    reader.see("90% interval", "What drove it")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Cement, kg/m³").fill("900")
    reader.press("Predict")
    expect(page.get_by_role("alert")).to_contain_text("outside the training data in: Cement")


def rank_mixes(reader, page):
    reader.open("All projects")
    reader.press("Quaternary binders", "Rank mixes")
    for age_days in (28, 56):
        page.get_by_label(f"Compressive strength at {age_days} days, MPa", exact=True).select_option("larger")
    for criterion in ("Charge passed at 56 days, C", "Embodied CO₂, kg/m³"):
        page.get_by_label(criterion, exact=True).select_option("smaller")
    page.get_by_label("Name").fill("My ranking")
    reader.press("Rank and save")
    reader.see("BM-1-N3 is first", "is not firm", "rival, BM-2-N3")


def break_a_cube(reader, page):
    reader.open("Due")
    reader.press("Cast a batch")
    page.get_by_label("Mix", exact=True).fill("BM-1-N3")
    page.get_by_label("Cast date").fill(f"{datetime.now(UTC) - timedelta(days=7):%Y-%m-%d}")
    reader.press("Cast a batch")
    reader.see("Cast B001")
    reader.open("Due")
    reader.press("Start testing")
    page.keyboard.type("560")
    reader.see("24.89 MPa")  # 560 kN on 150 by 150 mm.
    page.keyboard.type("\n56")
    reader.see("Has a decimal point slipped?", "Void")
    reader.press("Void B001 / 1")
    page.keyboard.type("Made up\n")
    reader.see("reason: Made up")


def bring_a_spreadsheet(reader, page):
    reader.open("All projects")
    reader.press("New project")
    page.get_by_label("Name").fill("Mine")
    page.get_by_label("Your lab").fill("North")
    reader.press("Create project", "Import a file")
    page.locator("[type=file]").set_input_files(QUATERNARY_CSV)
    reader.press("Read the file", "Import")
    reader.see("Imported for North", "Undo")
    reader.open("Overview")
    reader.press("Train a model")
    expect(page.get_by_label("What to predict")).to_have_value("compressive_strength_mpa")
