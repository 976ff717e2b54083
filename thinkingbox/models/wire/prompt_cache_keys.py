"""Chooses a conversation's `prompt_cache_key`, so that its requests find their prefix in OpenAI's cache.

Before GPT-5.6 a key routes to one machine, and requests above about 15 a minute overflow to machines with nothing
cached. One conversation sends about that many. So no two conversations hold a key at the same time, and a free key
goes to the next conversation with the same instructions, which finds them cached.
"""

import re
import secrets
import weakref
from functools import lru_cache

from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import split_clock

_GPT_VERSION = re.compile(r"openai/gpt-(\d)(?:\.(\d+))?")
_ROUTES_BY_ITSELF = (5, 6)
"""From this version on, a key does not affect routing, and only keeps caches apart."""


def lease_cache_key(conversation: object, model: str, instructions: str) -> str:
    """Return a key that belongs to `conversation` for as long as that object lives."""
    prefix = digest(split_clock(instructions)[0])
    version = _GPT_VERSION.match(model)
    if version and (int(version[1]), int(version[2] or 0)) >= _ROUTES_BY_ITSELF:
        return f"thinkingbox-{prefix}"
    free = _free_keys(model, prefix)
    # A new key is random, so that workers need not agree on who has which.
    key = free.pop() if free else f"thinkingbox-{secrets.token_hex(8)}"
    weakref.finalize(conversation, free.append, key)
    return key


@lru_cache(maxsize=256)
def _free_keys(model: str, prefix: str) -> list[str]:
    """Return the shared list of free keys for a model and a prefix."""
    return []
