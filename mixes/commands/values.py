"""The NAME=VALUE arguments of commands, read by the vocabulary."""

from collections.abc import Iterable
from datetime import date
from typing import Any

import click

from labs.terminal import split_pairs
from mixes.services.checks import typed
from pozzolan.concrete.vocabulary import Type, term_named
from pozzolan.errors import Refusal

pairs_argument = click.argument("pairs", metavar="[NAME=VALUE]...", nargs=-1)
reason_option = click.option("--reason", required=True, help="It stays in the history.")


def values_of(pairs: Iterable[str]) -> dict[str, Any]:
    return {name: _value(name, text) for name, text in split_pairs("The command", list(pairs)).items()}


def _value(name: str, text: str) -> object:
    term = term_named(name)
    if (term and term.type is Type.TEXT) or name in {"label", "co2_source"}:
        return text
    if text and term and term.type is Type.DATE:
        try:
            return date.fromisoformat(text)
        except ValueError:
            raise Refusal(f"{name}: write {text} as year-month-day.") from None
    return typed({name: text})[name] if text else None
