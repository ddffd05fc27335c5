"""Counting and paging a list that may hold a million rows, for pages and the API alike."""

from functools import cached_property

from django.db.models import QuerySet

MAX_COUNT = 10_000


class Listing:
    """Ids are found first, and only a page's rows are then read and joined."""

    def __init__(self, rows: QuerySet) -> None:
        self._rows = rows
        self._ids = rows.values_list("pk", flat=True)

    def __len__(self) -> int:
        """At most one more than `MAX_COUNT`: counting on would take longer than all else that a request does."""
        return len(self._some_ids)

    def __getitem__(self, part: slice) -> QuerySet:
        order = list(self._rows.query.order_by or self._rows.model._meta.ordering)
        # Asked for the first few in some order, Postgres walks that order's index, however far off the matches are.
        if self.is_cut_short:
            ids = list(self._ids[part])
        elif order[:1] in (["pk"], ["-pk"]):
            ids = sorted(self._some_ids, reverse=order[0] == "-pk")[part]
        else:
            ids = list(self._ids.filter(pk__in=self._some_ids)[part])
        return self._rows.filter(pk__in=ids)

    @property
    def is_cut_short(self) -> bool:
        return len(self) > MAX_COUNT

    @cached_property
    def _some_ids(self) -> list[int]:
        return list(self._ids.order_by()[: MAX_COUNT + 1])


def distinct_texts(rows: QuerySet, field: str) -> list[str]:
    """One step along an index for each, where DISTINCT would read every row."""
    texts = rows.order_by(field).values_list(field, flat=True)
    found: list[str] = []
    while text := texts.filter(**{f"{field}__gt": found[-1] if found else ""}).first():
        found.append(text)
    return found
