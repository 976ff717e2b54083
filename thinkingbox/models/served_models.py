"""Reads which model and host gave an answer.

OpenAI's `system_fingerprint` is left out, because one model at one host gives several within an hour.
"""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.base.records.served_models import Responder
from thinkingbox.base.secret_detection import redact_possible_keys
from thinkingbox.base.terminal.output import escape_controls

_MAX_NAME_LENGTH = 200
_MODEL_HEADERS = ("x-ms-served-model", "x-litellm-model-name")
"""Azure and LiteLLM put the requested name in the answer, and the real model's name in these headers."""
_HOST_HEADERS = ("x-inference-provider", "helicone-provider")
_ADDRESS_HEADER = "x-litellm-model-api-base"


def responder_of(answer: Json, headers: Mapping[str, str], base_url: str | None) -> Responder:
    """Return who answered. The host is the one that a router or a gateway names, or else the one that was asked."""
    model = _first_name(*map(headers.get, _MODEL_HEADERS), answer.get("model"))
    behind = _origin(headers.get(_ADDRESS_HEADER))
    host = _first_name(answer.get("provider"), *map(headers.get, _HOST_HEADERS), behind, _origin(base_url))
    return Responder(model=model, host=host)


def _origin(address: str | None) -> str | None:
    """Return the scheme and the host. The rest may hold a password, and a local server's port often changes."""
    try:
        parts = urlsplit(address or "")
    except ValueError:
        return None
    return f"{parts.scheme}://{parts.hostname}" if parts.hostname else None


def _first_name(*names: object) -> str:
    return _sanitize(next((name for name in names if isinstance(name, str) and name.strip()), ""))


@lru_cache(maxsize=64)
def _sanitize(name: str) -> str:
    """Make a name safe to store and print. Keys are removed before it is cut, or half a key could remain."""
    return escape_controls(" ".join(redact_possible_keys(sanitize_json(name)).split()))[:_MAX_NAME_LENGTH]
