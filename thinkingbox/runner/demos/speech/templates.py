"""Fills the templates of a `DemoGuide`: `[a|b]` is a random choice, `{name}` a field, and `<...>` an optional part."""

import re
from collections.abc import Callable, Mapping, Sequence
from random import Random

FIELD = re.compile(r"\{([^{}]+)\}")
Lookup = Callable[[str], str | None]
"""A function that returns the words for a field, or None if it has no value."""

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_TRIES = 4
_START = 8
"""Two sentences start alike if this many characters are the same."""
_OPTIONAL = re.compile(r"<([^<>]*)>")


def choose(template: str, random: Random) -> str:
    """Make each of a template's choices, the innermost first."""
    made = 1
    while made:
        template, made = _CHOICE.subn(lambda choice: random.choice(choice[1].split("|")), template)
    return template


def with_known_parts(template: str, lookup: Lookup) -> str | None:
    """Keep the optional parts whose fields have values. Return None if any other field has none."""

    def is_complete(text: str) -> bool:
        return all(lookup(name) is not None for name in FIELD.findall(text))

    kept = _OPTIONAL.sub(lambda part: part[1] if is_complete(part[1]) else "", template)
    return kept if is_complete(kept) else None


def fill(template: str, lookup: Lookup, random: Random) -> str | None:
    """Return the finished text, or None if a field that it needs has no value."""
    kept = with_known_parts(choose(template, random), lookup)
    return None if kept is None else FIELD.sub(lambda field: str(lookup(field[1])), kept)


def fresh_sentence(template: str, fields: Mapping[str, str | None], earlier: Sequence[str], random: Random) -> str:
    """Fill a template, and try for a sentence that starts unlike the last two."""
    starts = {sentence[:_START] for sentence in earlier[-2:]}
    tries = [fill(template, fields.get, random) or "" for _ in range(_TRIES)]
    return next((sentence for sentence in tries if sentence[:_START] not in starts), tries[0])
