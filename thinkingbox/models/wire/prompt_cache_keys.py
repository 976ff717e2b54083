"""Chooses the `prompt_cache_key` of a conversation, so that its requests find their prefix in OpenAI's cache.

Before GPT-5.6 a key leads to one machine, and above about 15 requests a minute the rest go to others, which have
nothing cached. One conversation sends about that many. So no two conversations hold a key at the same time, and a key
that is free goes to the next conversation with the same instructions, which finds them cached.
"""

import re
import secrets
import weakref
from functools import lru_cache

from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import split_clock

_GPT_VERSION = re.compile(r"openai/gpt-(\d)(?:\.(\d+))?")
_ROUTES_BY_ITSELF = (5, 6)
"""From this version on, a key does nothing for routing, and only keeps requests from sharing a cache."""


def lease_cache_key(conversation: object, model: str, instructions: str) -> str:
    """Return a key, which is the conversation's for as long as that object lives."""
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
    return []
