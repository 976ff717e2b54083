"""All that the engine itself says to an agent, in each language that a sandbox may be written in."""

from thinkingbox.base.languages.chinese import Chinese
from thinkingbox.base.languages.english import Phrases as Phrases

ENGLISH = Phrases()
_OTHERS: dict[str, Phrases] = {"zh": Chinese()}


def phrases_for(language: str) -> Phrases:
    """Return the phrases for a language, or the English ones if it has none."""
    return _OTHERS.get(language.replace("_", "-").partition("-")[0].lower(), ENGLISH)


def is_house_rules(section: str) -> bool:
    """Return whether a section is the house rules. Any language counts, so a sandbox may change its own."""
    return any(section.casefold() == phrases.house_rules.casefold() for phrases in (ENGLISH, *_OTHERS.values()))
