"""Names, values, counts and lists as they stand in a sentence."""

from collections.abc import Iterable

from pozzolan.concrete.vocabulary import term_named, title_of


def label_of(name: str) -> str:
    """A column's name within a sentence: "compressive strength at 28 days"."""
    term = term_named(name.partition("@")[0])
    if term is None:
        return name
    label = title_of(name).removesuffix(f", {term.unit}")
    return label[0].lower() + label[1:] if label.split()[0][1:].islower() else label


def shown(name: str, value: float, digits: int = 4) -> str:
    """A value with its unit."""
    term = term_named(name.partition("@")[0])
    return term.show(value, digits) if term else f"{value:.{digits}g}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def listing(items: Iterable[object], last: str = "and", most: int | None = 6) -> str:
    """As in "a, b and c", each once. Those past the first `most` are counted."""
    words = list(dict.fromkeys(map(str, items)))
    if most and len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str = "mix") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('x') else 's'}"
