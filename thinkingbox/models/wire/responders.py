"""Reads from an answer which model and host gave it.

OpenAI's `system_fingerprint` is left out: one model at one host gives several within an hour.
"""

from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from thinkingbox.base.records.responders import Responder
from thinkingbox.base.records.serialization import Json, storable
from thinkingbox.base.secret_detection import without_keys
from thinkingbox.base.terminal.output import inert

_LONGEST_NAME = 200
_MODEL_HEADERS = ("x-ms-served-model", "x-litellm-model-name")
"""Azure and LiteLLM put the name that was asked for in the answer, and the model behind it here."""
_HOST_HEADERS = ("x-inference-provider", "helicone-provider")
_ADDRESS_HEADER = "x-litellm-model-api-base"


def responder_of(answer: Json, headers: Mapping[str, str], base_url: str | None) -> Responder:
    """The host is the one that a router or a gateway names, and otherwise the one that was asked."""
    model = _first_name(*map(headers.get, _MODEL_HEADERS), answer.get("model"))
    behind = _site(headers.get(_ADDRESS_HEADER))
    host = _first_name(answer.get("provider"), *map(headers.get, _HOST_HEADERS), behind, _site(base_url))
    return Responder(model=model, host=host)


def _site(address: str | None) -> str | None:
    """The rest of an address may hold a password, and a local server's port changes for no reason."""
    try:
        parts = urlsplit(address or "")
    except ValueError:
        return None
    return parts.hostname and f"{parts.scheme}://{parts.hostname}"


def _first_name(*names: object) -> str:
    return _cleaned(next((name for name in names if isinstance(name, str) and name.strip()), ""))


@lru_cache(maxsize=64)
def _cleaned(name: str) -> str:
    """Keys are taken out before the name is cut, since half a key would no longer be known for one."""
    return inert(" ".join(without_keys(storable(name)).split()))[:_LONGEST_NAME]
