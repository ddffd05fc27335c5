"""The pages of the API's lists."""

from typing import Any

from django.db.models import QuerySet
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response

from labs.listing import Listing
from pozzolan.errors import Refusal

MAX_CSV_ROWS = 100_000


class Pages(LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        if request.accepted_renderer.format == "csv":  # It has no place for a link to the next page, so it comes whole.
            _require_few_enough(queryset)
            return None
        limit, offset = self.get_limit(request) or self.default_limit, min(self.get_offset(request), 2**62)
        self._listing = Listing(queryset)
        rows = list(self._listing[offset : offset + limit + 1])
        # DRF makes its links from these. One row beyond the page is enough to tell that there is a next.
        self.request, self.limit, self.offset, self.count = request, limit, offset, offset + len(rows)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        response.data["count"] = None if self._listing.is_cut_short else len(self._listing)
        return response

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        described = super().get_paginated_response_schema(schema)
        described["properties"]["count"]["nullable"] = True
        return described


def _require_few_enough(rows: QuerySet) -> None:
    if rows.order_by()[MAX_CSV_ROWS:].exists():
        raise Refusal(
            f"A list comes as CSV up to {MAX_CSV_ROWS:,} rows. Filter it, page through its JSON, or take export.csv."
        )
