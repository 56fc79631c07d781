"""Telling a model the shape of its reply, and finding that shape in what it wrote."""

from __future__ import annotations

import json
import re
from typing import Any, TypeVar

import msgspec

from afterword.llm.calls import LlmError
from afterword.text.clean import clean

T = TypeVar("T")
_THINKING = re.compile(r"\A\s*(?:<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)|[^{\[]*?</think>)", re.DOTALL)
_OPENING = re.compile(r'\{\s*["}]|\[\s*[{"\]]')


def json_schema(schema: type) -> dict[str, Any]:
    """With its references written out, because providers want an object at the top."""
    whole = msgspec.json.schema(schema)
    named = whole.pop("$defs", {})

    def expand(part: Any) -> Any:
        if isinstance(part, dict) and "$ref" in part:
            return expand(named[part["$ref"].rpartition("/")[2]])
        if isinstance(part, dict):
            return {name: expand(value) for name, value in part.items()}
        return [*map(expand, part)] if isinstance(part, list) else part

    return dict(expand(whole))


def strict(schema: dict[str, Any]) -> dict[str, Any] | None:
    """In the subset that providers can enforce: closed objects, every field required. None if it does not fit that."""
    kept = {name: value for name, value in schema.items() if name in ("type", "enum", "description")}
    if "enum" in kept and all(isinstance(value, str) for value in kept["enum"]):
        kept["type"] = "string"
    if "anyOf" in schema:
        kept["anyOf"] = inner = [strict(choice) for choice in schema["anyOf"]]
    elif kept.get("type") == "array":
        inner = [strict(schema["items"]) if isinstance(schema.get("items"), dict) else None]
        kept["items"] = inner[0]
    elif kept.get("type") == "object":
        fields = {name: strict(part) for name, part in schema.get("properties", {}).items()}
        kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        inner = list(fields.values()) or [None]
    else:
        inner = []
    return kept if kept and None not in inner else None


def read(text: str, schema: type[T]) -> T:
    """Thinking, code fences and chatter around the JSON are passed over. The JSON itself is never repaired."""
    text = clean(_THINKING.sub("", text))
    opening = _OPENING.search(text)
    if opening is None:
        raise LlmError("The LLM's reply held no JSON. Check the provider's login, or use a stronger model.")
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
    except (ValueError, RecursionError) as error:
        raise LlmError(
            "The LLM's reply was cut off or is not valid JSON. Try again, or use a stronger model."
        ) from error
    shape = json_schema(schema)
    fields = shape.get("required") or list(shape.get("properties", ()))
    if isinstance(value, list) and len(fields) == 1:
        value = {fields[0]: value}
    try:
        return msgspec.convert(value, schema)
    except msgspec.ValidationError as error:
        raise LlmError(
            f"The LLM's reply does not fit the schema: {error}. Try again, or use a stronger model."
        ) from error
