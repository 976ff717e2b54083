"""Converts a request of the Messages API to the form that Bedrock and Vertex accept."""

from thinkingbox.base.records.serialization import Json

_SAMPLING = ("temperature", "top_p", "top_k")


def needs_older_api(fields: Json) -> bool:
    """Return whether there are sampling settings. The SDK's API version, 2026-10-21, refuses them for every model."""
    return any(fields.get(name) is not None for name in _SAMPLING)


def cloud_body(provider: str, body: Json) -> Json:
    """Convert a request in place, and return it."""
    if provider == "bedrock":  # On Bedrock, models before Claude 4.7 accept no later version.
        body.setdefault("anthropic_version", "bedrock-2023-05-31")
    elif provider == "vertex" and needs_older_api(body):
        body.setdefault("anthropic_version", "vertex-2023-10-16")
    if cached := body.pop("cache_control", None):
        _mark_last_block(body.get("messages") or [], cached)
    return body


def _mark_last_block(messages: list[Json], cached: Json) -> None:
    """Put `cache_control` on the last block. At the top level it means the same, but these clouds have refused it."""
    if not messages or not isinstance(messages[-1], dict):
        return
    last = messages[-1]
    if isinstance(last.get("content"), str):
        last["content"] = [{"type": "text", "text": last["content"]}]
    blocks = last.get("content")
    if isinstance(blocks, list) and blocks and isinstance(blocks[-1], dict):
        blocks[-1].setdefault("cache_control", cached)
