"""Which rows of the result table belong together: one mix, one batch, one kind of specimen, one exposure."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

import numpy as np
import pandas as pd

from pozzolan.concrete.vocabulary import OWN_PROPERTY_PREFIX, title_of
from pozzolan.errors import Refusal

MIX = ("mix", "mix_lab")
BATCH = ("lab", "source", "batch", "cast_date")
SPECIMEN = ("specimen_shape", "specimen_size_mm")
EXPOSURE = ("exposure", "exposure_concentration", "exposure_days")
OF_TEST = (*SPECIMEN, "specimen_height_mm", "test_method", *EXPOSURE)

# For these the exposure is the test itself, and no damage done before it.
_EXPOSURE_TESTS = {"acid_mass_loss_pct", "carbonation_depth_mm", "chloride_diffusion_m2_s"}
_CHOICES_SHOWN = 12


def present(table: pd.DataFrame, *columns: str) -> list[str]:
    return [column for column in columns if column in table]


def mix_keys(table: pd.DataFrame) -> list[str]:
    if "mix" not in table:
        raise Refusal("There are no results yet." if table.empty else "The table needs a mix column.")
    return present(table, *MIX)


def one_row_a_mix(table: pd.DataFrame) -> pd.DataFrame:
    """Each mix's first row, indexed by mix. Only the columns that describe a mix mean anything in it."""
    keys = mix_keys(table)
    return table.drop_duplicates(keys).set_index(keys)


def numbers(table: pd.DataFrame, column: str) -> pd.Series:
    """A column as floats: all unknown if the table left it out."""
    return table[column].astype(float) if column in table else pd.Series(np.nan, index=table.index)


def group_numbers(table: pd.DataFrame, *columns: str) -> pd.Series:
    """One number for rows that agree in these columns, counted from 0 as they first appear. Unknown equals unknown."""
    keys = present(table, *columns)
    return table.groupby(keys, dropna=False, sort=False).ngroup() if keys else pd.Series(0, index=table.index)


def batch_numbers(table: pd.DataFrame, *columns: str) -> pd.Series:
    """One number for the rows of a batch that agree in `columns`, of which the age should be one."""
    if "test_date" in table:
        # Where nothing else names the batch, specimens tested at one age on two days were cast on two days.
        named = table[present(table, "batch", "cast_date")].notna().any(axis=1)
        table = table.assign(test_date=table["test_date"].mask(named))
    return group_numbers(table, *MIX, *BATCH, "test_date", *columns)


def is_exposed(table: pd.DataFrame) -> pd.Series:
    days = numbers(table, "exposure_days")
    named = table[present(table, "exposure")].notna().any(axis=1)
    return (days > 0) | (named & days.isna())


def is_exposure_test(table: pd.DataFrame, name: str) -> bool:
    """A project's own property counts as one when it has never been measured on an unexposed specimen."""
    if name.startswith(OWN_PROPERTY_PREFIX):
        return bool(is_exposed(table)[numbers(table, name).notna()].all())
    return name in _EXPOSURE_TESTS


def results_of(table: pd.DataFrame, name: str, *, exposed: bool = False) -> pd.DataFrame:
    """The rows that hold a value of this property, less those of exposed specimens unless they are asked for."""
    wanted = numbers(table, name).notna()
    return table[wanted if exposed or is_exposure_test(table, name) else wanted & ~is_exposed(table)]


def matches(table: pd.DataFrame, column: str, text: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(table[column]):
        return pd.Series(np.isclose(table[column], pd.to_numeric(text, errors="coerce"), atol=0), index=table.index)
    return table[column].astype("str").str.casefold() == str(text).strip().casefold()


def check_where(table: pd.DataFrame, where: Mapping[str, str]) -> None:
    """Refuse a choice that no row meets. A key is a column, or `property.column` for one property's results alone."""
    causes = []
    for key, text in where.items():
        column = key if key in table else key.rpartition(".")[2]
        if column not in table:
            causes.append(f"No result has a {column}.{did_you_mean(column, table.columns)}")
        elif key != column and (name := key.rpartition(".")[0]) not in table:
            causes.append(f"No result has a {name}.{did_you_mean(name, table.columns)}")
        elif not matches(table, column, text).any():
            causes.append(f"No result has {key}={text}. Choose {_choices(key, table[column])}.")
    if causes:
        raise Refusal(*causes)


def narrowed(table: pd.DataFrame, name: str, where: Mapping[str, str]) -> pd.DataFrame:
    """The results of one property that meet `where`. Choosing an exposure asks for exposed specimens."""
    own = {key.removeprefix(f"{name}."): text for key, text in where.items() if key.startswith(f"{name}.")}
    chosen = {key: text for key, text in where.items() if key in table} | own
    rows = results_of(table, name, exposed=any(column in chosen for column in EXPOSURE))
    # Choosing cubes for strength must not throw out a charge that is only ever measured on discs.
    if_met = set(OF_TEST) - set(own) - set(() if is_exposure_test(table, name) else EXPOSURE)
    keep = pd.Series(True, index=rows.index)
    for column, text in chosen.items():
        meets = matches(rows, column, text)
        if meets.any() or column not in if_met:
            keep &= meets
    return rows[keep]


def unlike(rows: pd.DataFrame, name: str, columns: Iterable[str]) -> list[str]:
    """Why these rows cannot be compared, with the choices that settle it. A blank conflicts with nothing."""
    return [
        f"{title_of(name)}: the results differ in {title_of(column).split(',')[0].lower()}. "
        f"Choose where {_choices(column, rows[column])}."
        for column in present(rows, *columns)
        if rows[column].nunique() > 1
    ]


def did_you_mean(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = [other for other in known if name and name.lower() in other] or get_close_matches(name.lower(), known)
    return f" Did you mean {' or '.join(close[:4])}?" if close else ""


def _choices(key: str, values: pd.Series) -> str:
    common = values.value_counts().index[:_CHOICES_SHOWN]
    return " or ".join(f"{key}={value:g}" if isinstance(value, float) else f"{key}={value}" for value in common)
