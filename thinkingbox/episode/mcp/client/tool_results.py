"""Converts the result of a tool call into text for the agent. Everything that can be shown as text is kept."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.message import Message
from typing import Any

from jsonschema import Draft202012Validator, validators
from referencing import Registry

from thinkingbox.base.records.events import ToolResult
from thinkingbox.base.records.serialization import Json, sanitize_json

NO_REASON = "The tool failed, and gave no reason."
_MALFORMED = "does not follow the protocol. The agent got what could be read of it."
_FIELDS = {"content", "structuredContent", "isError", "resultType", "_meta"}
_WRAPPERS = ({"result"}, {"content"})
"""The keys under which servers wrap a value, because structured content had to be an object until 2026."""
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")

Warn = Callable[[str], None]
"""Records a warning, given the rest of a sentence that starts with "A result of TOOL"."""


def read_result(result: Json, output_schema: Any, warn: Warn) -> ToolResult:
    """Return what the agent sees of a `tools/call` result, and warn of anything malformed or left out."""
    content, structured = result.get("content"), result.get("structuredContent")
    if content is None and structured is None:
        content = {name: value for name, value in result.items() if name not in _FIELDS} or None
    if not isinstance(content, list | None):
        warn(_MALFORMED)
        content = [content]
    parts = [_block_text(block, warn) for block in content or []]
    if structured is not None and not _is_repeated_in(parts, structured):
        parts = [*filter(None, parts), _json(structured)]
    text = "\n".join(parts)
    failed = str(result.get("isError")).lower() in ("true", "1")
    if failed and not text.strip():
        warn("is an error with no text, so the agent was told only that the tool failed.")
        text = NO_REASON
    if "\ufffd" in text:
        warn("holds text that is not valid UTF-8. The agent got \ufffd in place of those bytes.")
    if not failed and isinstance(output_schema, dict) and not _matches_schema(structured, output_schema):
        warn("does not match the tool's own output schema. The agent got it as it came.")
    return ToolResult(text=sanitize_json(text), error=failed)


def _block_text(block: Any, warn: Warn) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "resource", "resource": dict(resource)}:
            body = resource.get("text")
            if body is None:
                body = _decoded(resource.get("blob"), resource.get("mimeType"), warn)
            heading = f"[Resource {resource['uri']}]\n" if resource.get("uri") else ""
            return heading + (body if isinstance(body, str) else _json(body))
        case {"type": "resource_link"}:
            warn("links to a resource. The agent got the link, and has only the server's tools to open it with.")
            labels = [block.get(name) for name in ("name", "title", "description", "mimeType")]
            return "; ".join(map(str, [f"[Link to the resource {block.get('uri')}", *filter(None, labels)])) + "]"
        case {"type": "image" | "audio" as kind}:
            return _decoded(block.get("data"), block.get("mimeType") or kind, warn)
    warn(_MALFORMED)
    if isinstance(block, dict) and "text" in block and block.keys() <= {"type", "text", "annotations"}:
        block = block["text"]
    return block if isinstance(block, str) else _json(block)


def _decoded(blob: Any, media_type: Any, warn: Warn) -> str:
    """Return the text in a base64 blob, whatever media type it claims, or a placeholder if it is not text."""
    header = Message()
    header["Content-Type"] = " ".join(str(media_type).split())
    size = ""
    with suppress(ValueError, TypeError, LookupError):
        data = base64.b64decode(blob)
        size = f", {len(data):,} bytes"
        text = data.decode(header.get_content_charset("utf-8-sig"))
        if not _CONTROL_CHARACTER.search(text):
            return text
    warn("holds an image, a sound or other data that is not text. The agent got a placeholder.")
    return f"[Not shown, since it is not text: {media_type or 'binary data'}{size}]"


def _is_repeated_in(parts: list[str], structured: Any) -> bool:
    """Whether the text parts already contain the structured content, as the protocol recommends."""
    if not any(parts):
        return False
    if isinstance(structured, dict) and structured.keys() in _WRAPPERS:
        [structured] = structured.values()
    unsaid = set(_leaves(structured)).difference(parts)
    for part in parts:
        if unsaid:
            with suppress(ValueError, RecursionError):
                unsaid.difference_update(_leaves(json.loads(part)))
    return not unsaid


def _leaves(value: Any) -> Iterator[str]:
    """Yield the keys and values of a JSON value as text. Nulls are skipped, because servers often omit them."""
    if isinstance(value, dict):
        for name, item in value.items():
            if item is not None:
                yield name
                yield from _leaves(item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif isinstance(value, float) and value.is_integer():
        yield str(int(value))
    elif value is not None:
        yield value if isinstance(value, str) else _json(value)


def _matches_schema(structured: Any, schema: Json) -> bool:
    """Whether a value matches a JSON schema. The empty registry keeps a `$ref` from being fetched."""
    try:
        validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
        return bool(validator.is_valid(structured))
    except Exception:  # The schema itself may be broken in any way.
        return False


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
