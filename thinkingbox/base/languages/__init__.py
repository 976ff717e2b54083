"""All that the engine itself says to an agent, in each language that a sandbox may be written in."""

from thinkingbox.base.languages.chinese import Chinese
from thinkingbox.base.languages.english import Phrases as Phrases

ENGLISH = Phrases()
_OTHERS: dict[str, Phrases] = {"zh": Chinese()}


def phrases_in(language: str) -> Phrases:
    """English for a language that has none of its own."""
    return _OTHERS.get(language.replace("_", "-").partition("-")[0].lower(), ENGLISH)


def is_house_rules(section: str) -> bool:
    """In any language, so that a policy keeps them when its sandbox changes language."""
    return any(section.casefold() == phrases.house_rules.casefold() for phrases in (ENGLISH, *_OTHERS.values()))
