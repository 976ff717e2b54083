"""Keeps the tokens that a suite's own server hands out, as in its answer to a login, out of stored attempts.

A replay sends the stored arguments again, and gets new results. So a token that only results hold can go without
changing any verdict. One that is also in an argument, a message or a graded row must stay.
"""

import json
import re

from thinkingbox.base.records.serialization import Json
from thinkingbox.base.secret_detection import JWT, is_plain_text, is_secret_field

_MASKED_WORD = "secret-0"
"""Replaces each word of a token. A replay finds new ids by pairing a result's words, so this has the form of an id."""
_WORD = re.compile(r"[\w-]+")
_FIELD = re.compile(r'"([\w-]{1,60})"\s*:\s*"([^"\\]+)"')
_SHORTEST_TOKEN = 16
_SHORTEST_TELLING_WORD = 4


def without_unused_tokens(trial: Json) -> Json:
    """Return a trial's JSON data with the tokens masked that appear nowhere but in tool results."""
    events = trial.get("events", [])
    tokens = {token for event in events if _has_result(event) for token in _tokens_in(event["text"])}
    if not tokens:
        return trial
    without_results = [event | {"text": ""} if _has_result(event) else event for event in events]
    rest = json.dumps(trial | {"events": without_results}, ensure_ascii=False)
    unused = [token for token in tokens if not _is_used_in(rest, token)]
    masked = [event | {"text": _masked(event["text"], unused)} if _has_result(event) else event for event in events]
    return trial | {"events": masked}


def without_tokens(result: str) -> str:
    """Return a tool's result with all of its tokens masked."""
    return _masked(result, _tokens_in(result))


def _has_result(event: Json) -> bool:
    return event["kind"] == "call" and "text" in event


def _tokens_in(result: str) -> list[str]:
    named = [value for name, value in _FIELD.findall(result) if is_secret_field(name) and _is_token(value)]
    return [*named, *JWT.findall(result)]


def _is_token(value: str) -> bool:
    """A replay's result may have some words of a token masked already, since it shows the stored result's ids."""
    return _MASKED_WORD in value or (len(value) >= _SHORTEST_TOKEN and not is_plain_text(value))


def _is_used_in(text: str, token: str) -> bool:
    """Return whether a text holds the token, or a part of it that could be an id."""
    if JWT.fullmatch(token):  # Its first part is the same in all of a server's tokens.
        return token in text
    return token in text or any(word in text for word in _WORD.findall(token) if len(word) >= _SHORTEST_TELLING_WORD)


def _masked(result: str, tokens: list[str]) -> str:
    for token in sorted(tokens, key=len, reverse=True):
        result = result.replace(token, _WORD.sub(_MASKED_WORD, token))
    return result
