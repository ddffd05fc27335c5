"""JSON can say things that no database can store."""

import re
from itertools import chain
from typing import IO, Any

import orjson
from rest_framework import parsers
from rest_framework.exceptions import ParseError

MAX_DEPTH = 20
# orjson itself refuses infinite numbers and halves of surrogate pairs.
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class JSONParser(parsers.JSONParser):
    def to_check(self, data: Any) -> list[Any]:
        return [data]

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        content = stream.read()
        try:
            data = orjson.loads(content)
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The JSON cannot be read: {error}.") from None
        if b"\\u0000" in content and _NUL.search(content):
            raise ParseError("Text cannot hold a NUL character.")
        _require_storable(self.to_check(data))
        return data


def _require_storable(values: list[Any]) -> None:
    for _ in range(MAX_DEPTH):
        # Floats too, since orjson rounds a longer integer to one.
        if any(type(value) in (int, float) and abs(value) >= 2**63 for value in values):
            raise ParseError("A number is too large.")
        nested = [value.values() if type(value) is dict else value for value in values if type(value) in (dict, list)]
        if not nested:
            return
        values = list(chain.from_iterable(nested))
    raise ParseError("The JSON is nested too deeply.")
