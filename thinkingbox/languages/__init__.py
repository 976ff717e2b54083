"""All that the engine itself says to an agent, in each language that a sandbox may be written in."""

from thinkingbox.languages.chinese import Chinese
from thinkingbox.languages.english import Phrases as Phrases

ENGLISH = Phrases()
_OTHERS: dict[str, Phrases] = {"zh": Chinese()}


def phrases_in(language: str) -> Phrases:
    """English for a language that has none of its own."""
    return _OTHERS.get(language.partition("-")[0].lower(), ENGLISH)
