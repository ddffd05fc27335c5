"""What the OpenAPI schema cannot learn from the views."""

from typing import Any

_ERROR = {
    "type": "object",
    "properties": {"causes": {"type": "array", "items": {"type": "string"}}},
    "required": ["causes"],
}
_ERRORS = {"4XX": "Refused, and nothing was stored.", "503": "The database is busy or cannot be reached."}
_FROM_THE_SERVER = {
    "description": "The web server turns away an address of more than 4,094 characters before the API sees it.",
    "content": {"text/html": {"schema": {"type": "string"}}},
}


def add_errors_and_csv(result: dict[str, Any], **context: object) -> dict[str, Any]:
    result["components"].setdefault("schemas", {})["Error"] = _ERROR
    error = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for response in operation["responses"].values():
                if "text/csv" in response.get("content", {}):
                    response["content"]["text/csv"] = {"schema": {"type": "string"}}
            operation["responses"] |= {code: {"description": text, "content": error} for code, text in _ERRORS.items()}
            operation["responses"]["414"] = _FROM_THE_SERVER
    return result
