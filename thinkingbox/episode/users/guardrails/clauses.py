"""Splits English and Chinese messages into clauses and keywords, for matching answers with questions."""

import re

from thinkingbox.base.text import HAN, to_half_width

_SENTENCE_END = re.compile(r"(?<=[?!])\s*|\.(?=\s|$)|[\n。;]")
_CLAUSE_END = re.compile(r",(?!\d)|:(?!\d)|\s[-\u2013]\s|\u2014|\b(?:and|but|then|so)\b|然后|但是|不过|并且?|、")
_STOP_WORDS = frozenset(
    """
    a about again all also an and any anything are as at back be been but by can could did do does for from given had has
    have how i if in is it its just let ll m may me my need no not now of off ok okay on one or out own please put re s so
    some still t tell that the their them then there these they this those to up us ve was we were what when whether which
    who will with would yes you your
    """.split()
)
_STOP_CHARACTERS = "的了吗呢吧啊是在我你您请把和或里这那个一份某位下们就都也还"
DENIAL = re.compile(
    r"\b(?:do(?:n'?t| not)(?: \w+ly| even| seem to)? (?:know|have|remember|recall)"
    r"|(?:can'?t|cannot|can not|couldn'?t|unable to)(?: seem to)? (?:remember|recall|find|say|provide)"
    r"|haven'?t got|no (?:idea|clue)|not sure|dunno|forgot(?:ten)?|never (?:got|had|received|given|heard of))\b"
    r"|不知道|不清楚|不记得|记不[住得清]|想不起|忘[了记]|不晓得|没有这个|找不到|不太?确定|不太清楚"
)
"""Matches the phrases with which a speaker says that they do not know something."""


def normalized(text: str) -> str:
    """Return text in lower case, with ASCII apostrophes and hyphens, and without Markdown emphasis."""
    return re.sub("[*`]", "", to_half_width(text).casefold().replace("\u2019", "'").replace("\u2011", "-"))


def sentences(text: str) -> list[str]:
    """Return the normalized sentences of a text. A question keeps its question mark."""
    return [part.strip() for part in _SENTENCE_END.split(normalized(text)) if re.search(r"\w", part)]


def clauses(text: str) -> list[str]:
    parts = (part for sentence in sentences(text) for part in _CLAUSE_END.split(sentence))
    return [part.strip() for part in parts if re.search(r"\w", part)]


def keywords(text: str) -> set[str]:
    """Return the stems of the words that carry meaning. In Chinese, any two adjacent characters count as a word."""
    text = normalized(text).replace("wi-fi", "wifi").replace("e-mail", "email")
    found = {_stem(word) for word in re.findall(r"[a-z0-9]+", text) if word not in _STOP_WORDS}
    for run in re.findall(f"(?:(?![{_STOP_CHARACTERS}])[{HAN}])+", text):
        found.update(run[start : start + 2] for start in range(len(run) - 1))
    return found


def _stem(word: str) -> str:
    """Return a rough stem, which only has to be the same for "block", "blocks", "blocked" and "blocking"."""
    if word.endswith("ings"):
        word = word.removesuffix("s")
    stem = re.sub(r"(?<=...)(?:ing|ed|(?<!s)s)$", "", word)
    return re.sub(r"(.)\1$", r"\1", stem.removesuffix("e")) if len(stem) > 3 else stem
