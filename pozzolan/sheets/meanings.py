"""What a column means, as text that a user can give, and the user's mapping applied to a table's columns."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz, process

from pozzolan.concrete.materials import AMOUNT_SUFFIX
from pozzolan.concrete.vocabulary import SPECIMEN_SHAPES, Group, Term, is_property, term_named
from pozzolan.errors import Refusal
from pozzolan.sheets.findings import Findings
from pozzolan.sheets.headers import LONGEST_NAME, Clues, is_age, read_header, snake_case, takes_an_age
from pozzolan.sheets.layout import Strip, Table
from pozzolan.sheets.numbers import Numbers
from pozzolan.sheets.report import Choice, Options
from pozzolan.sheets.spellings import ABOUT_A_TEST, HELPERS, SPELLINGS, TOTALS
from pozzolan.sheets.units import factor, unit_spelled, units_of
from pozzolan.wording import listing, sentence

IGNORE, KEEP, INPUT = "ignore", "keep", "input"
BALANCE = "balance"  # The column is the total binder, and this material is what the other binders leave of it.
DIMENSIONS = ("specimen_size_mm", "specimen_height_mm", "specimen_length_mm")
_QUALIFIERS = {
    **dict.fromkeys(SPECIMEN_SHAPES, "shape"),
    **dict.fromkeys(["single", "mean", "deviation"], "statistic"),
    **dict.fromkeys(["negated", "as_written"], "sign"),
    **dict.fromkeys(["fraction", "percent"], "scale"),
    "unexposed": "exposure",
    "by_row": "by_row",
}
_SPELLED = {text: name for name, texts in SPELLINGS.items() if name not in HELPERS for text in texts if len(text) > 3}


@dataclass(frozen=True)
class Meaning:
    """Written `NAME[@AGE][:QUALIFIER]...`, where a qualifier is a unit or one of `_QUALIFIERS`."""

    name: str
    age_days: float | None = None
    unit: str = ""
    shape: str = ""
    statistic: str = ""
    sign: str = ""
    scale: str = ""
    exposure: str = ""
    by_row: str = ""  # The row gives the age, whatever the header says.

    def __str__(self) -> str:
        age = "" if self.age_days is None else f"@{self.age_days:.12g}"
        qualifiers = [self.unit, self.shape, self.statistic, self.sign, self.scale, self.exposure, self.by_row]
        return ":".join([self.name + age, *filter(None, qualifiers)])

    @property
    def term(self) -> Term | None:
        return term_named("aggregate_kg_m3" if self.name in TOTALS else self.name)

    @property
    def label(self) -> str:
        if self.name in {IGNORE, KEEP, INPUT, *TOTALS} or self.term is None:
            return {KEEP: "keep as it is", INPUT: "keep as a model input"}.get(self.name, self.name.replace("_", " "))
        age = "" if self.age_days is None else f" at {self.age_days:g} days"
        return re.sub(r"^[A-Z](?=[a-z]{2})", lambda initial: initial[0].lower(), self.term.label) + age


@dataclass(eq=False)
class Field(Strip):
    """A column on its way to a meaning."""

    key: str = ""
    clues: Clues = field(default_factory=Clues)
    meaning: Meaning = Meaning(KEEP)
    is_told: bool = False  # The user gave the meaning.
    is_remembered: bool = False  # But for another file, so this one may contradict it.
    candidates: tuple[str, ...] = ()
    is_unclear: bool = False
    is_about_a_test: bool = False  # If kept, it must not split a mix.
    note: str = ""
    suggestions: list[str] = field(default_factory=list)
    kept_as: str = ""
    numbers: Numbers | None = None

    @property
    def name(self) -> str:
        return self.meaning.name

    @property
    def is_result(self) -> bool:
        return takes_an_age(self.name)

    @property
    def is_kept(self) -> bool:
        return self.name in {KEEP, INPUT}

    def is_in(self, group: Group) -> bool:
        return (term := term_named(self.name)) is not None and term.group is group

    def change(self, **parts: str | float | None) -> None:
        self.meaning = replace(self.meaning, **parts)  # type: ignore[arg-type]

    def tell(self, meaning: Meaning, *, is_remembered: bool = False) -> None:
        self.meaning, self.is_told, self.is_remembered = meaning, True, is_remembered
        self.note = "As this lab mapped it before." if is_remembered else "As mapped."

    def set_aside(self, name: str, note: str) -> None:
        self.meaning, self.note, self.candidates = Meaning(name), note, ()

    def choice(self, label: str, meaning: Meaning) -> Choice:
        is_verbatim = label in {meaning.unit, meaning.name} and label != meaning.label
        return Choice(label if is_verbatim else sentence(label), "mapping", self.key, str(meaning))

    def ask(self, findings: Findings, message: str, choices: Mapping[str, Meaning]) -> None:
        """Block the import until one of the choices, or another mapping, is given."""
        answers = [self.choice(label, meaning) for label, meaning in choices.items()]
        findings.ask(message, self, answers)
        self.is_unclear, self.note, self.suggestions = True, message, [answer.value for answer in answers]

    def ask_which(self, findings: Findings, message: str, meanings: Iterable[Meaning]) -> None:
        choices = {meaning.label: meaning for meaning in meanings}
        self.ask(
            findings, f"{message} {listing(choices, 'or')}. Say which.", {**choices, "neither: keep it": Meaning(KEEP)}
        )


def similar_names(text: str) -> list[str]:
    """Suggestions only: near spellings can mean very different things."""
    found = process.extract(
        snake_case(text[:100]).replace("_", " "), list(_SPELLED), scorer=fuzz.WRatio, score_cutoff=80
    )
    return list(dict.fromkeys(_SPELLED[spelling] for spelling, _, _ in found))[:3]


def parse_meaning(text: str) -> Meaning:
    first, *qualifiers = (part.strip() for part in text.split(":"))
    name, at, age = (part.strip() for part in first.casefold().partition("@"))
    if name in {IGNORE, KEEP, INPUT} and not at and not qualifiers:
        return Meaning(name)
    term = Meaning(name).term
    if term is None or term.group is Group.COMPUTED or len(name) > LONGEST_NAME:
        raise Refusal(_unknown(name))
    if at and not (takes_an_age(name) and term.group is not Group.FRESH and is_age(age)):
        raise Refusal(f"{first} is not a hardened property at an age in days, such as compressive_strength_mpa@28.")
    parts = {}
    for qualifier in qualifiers:
        part = _QUALIFIERS.get(qualifier.casefold())
        if part and (takes_an_age(name) or part == "scale" or (part == "shape" and name in DIMENSIONS)):
            parts[part] = qualifier.casefold()
        elif qualifier == BALANCE and term.group is Group.AMOUNT:
            parts["statistic"] = BALANCE
        elif (unit := unit_spelled(qualifier)) and factor(unit, term):
            parts["unit"] = unit
        else:
            known = [*units_of(term), *(_QUALIFIERS if takes_an_age(name) else ())]
            raise Refusal(
                f"{qualifier!r} does not go with {name}, which takes {listing(known, 'or', 20) or 'nothing'}."
            )
    return Meaning(name, float(age) if at else None, **parts)


def _unknown(name: str) -> str:
    stem = snake_case(name.removesuffix(AMOUNT_SUFFIX)) or "name"
    advice = f"A property of your own is named like property__{stem}."
    if name.endswith(AMOUNT_SUFFIX):
        advice = f"A material of your own is named after its kind, as in other_binder__{stem}{AMOUNT_SUFFIX}."
    similar = similar_names(name)
    guess = f" Did you mean {listing(similar, 'or')}?" if similar else ""
    return f"{name!r} is not a name that can be imported.{guess} {advice}"


def _loose(text: str) -> str:
    return snake_case(text).replace("_", "")


def mapped_fields(table: Table, options: Options) -> list[Field]:
    """The table's columns, with a meaning for those that the user has spoken of."""
    counts = Counter(_loose(strip.header) for strip in table.strips)
    fields = [Field(**vars(strip), clues=read_header(strip.header)) for strip in table.strips]
    for each in fields:
        # With the header in it, a remembered key cannot hit another file's column that has the same letter.
        is_unique = _loose(each.header) and counts[_loose(each.header)] == 1
        each.key = each.header if is_unique else f"{each.header} [{each.letter}]".strip()
        each.is_about_a_test = each.holds_results or bool(
            re.search(ABOUT_A_TEST, each.header.casefold().replace("_", " "))
        )
    # An export says exactly what it holds, whatever a lab's own files mean by the same words.
    for key, text in ({} if table.is_export else options.remembered).items():
        if len(found := [each for each in fields if _loose(each.key) == _loose(key)]) == 1:
            with contextlib.suppress(Refusal):
                found[0].tell(parse_meaning(text), is_remembered=True)
    targets = [(_in_a_fitting_unit(_addressed(fields, key), text), key, text) for key, text in options.mapping.items()]
    for found, key, text in sorted(targets, key=lambda target: -len(target[0])):
        if not found:
            headers = [each.key for each in fields]
            near = [header for header, _, _ in process.extract(key, headers, processor=str.casefold, limit=3)]
            table.findings.ask(f"No column is headed {key!r}. The nearest are {listing(map(repr, near))}.")
        elif len(found) > 1 and not _may_repeat(text):
            letters = listing(each.letter for each in found)
            table.findings.ask(f"Columns {letters} are all headed {key!r}. Map each by its letter.")
        else:
            for each in found:
                _map(each, text, table.findings)
    return fields


def _may_repeat(text: str) -> bool:
    name = re.split("[@:]", text)[0].strip().casefold()
    return name in {IGNORE, KEEP, INPUT, "result_deviation"} or is_property(name)


def _in_a_fitting_unit(found: list[Field], text: str) -> list[Field]:
    """Of "NaOH (kg/m3)" and "NaOH (M)", only the first can be an amount."""
    term = term_named(text.strip())
    return [each for each in found if term and factor(each.clues.unit, term)] or found


def _addressed(fields: list[Field], key: str) -> list[Field]:
    """The columns that a mapping's key names: by header, strictly and then loosely, or else by letter."""
    loose = _loose(key) or None
    letter = re.sub(r"^COLUMN\s+", "", key.strip().upper())
    ways = [
        [each for each in fields if key.strip() in {each.key, each.header}],
        [each for each in fields if loose in {_loose(each.key), _loose(each.header)}],
        [each for each in fields if loose == _loose(re.sub(r"[(\[].*", "", each.header))],
        [each for each in fields if each.clues.unit and loose == _loose(re.sub("[,/].*", "", each.header))],
        [each for each in fields if letter == each.letter],
    ]
    return next(filter(None, ways), [])


def _map(each: Field, text: str, findings: Findings) -> None:
    try:
        each.tell(parse_meaning(text))
    except Refusal as refusal:
        each.tell(Meaning(KEEP))
        each.ask(findings, str(refusal), {name: Meaning(name) for name in similar_names(text)})
