"""Fills in relative dates that are written in braces, as `{3 days ago}` is. These work in any text."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, time, tzinfo
from difflib import get_close_matches
from functools import cache

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.parsing.relative_dates import AMOUNT, EXAMPLES, WEEKDAYS, Clock, is_relative
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.terminal.output import print_note

_PLACEHOLDER = re.compile(r"(?<![{$])(?P<escape>\\?)\{(?P<inside>[^{}\n]{1,100})\}")
"""`{{today}}` and `${today}` belong to other template languages, and are left alone."""
_FORMAT = re.compile(r"\s+as\s+(?=.*%)", re.IGNORECASE)
_DIRECTIVES = "YymdHIMSpBbAajzfs%"
"""The `strftime` codes that mean the same on every system. `%s` does not, so it is computed here."""
_DATE_WORDS = ("today", "yesterday", "tomorrow", *WEEKDAYS)
_SPELLED_OUT = {
    "today": "today + 0 days",
    "yesterday": "today - 1 day",
    "tomorrow": "today + 1 day",
    "now": "now + 0 minutes",
}
"""Another way to write each date of one word, which no template would use as the name of a variable."""
_NAME_OF_A_DATE = re.compile(r"(?i:date|(?:^|_)(?:due|day|time))|_(?:at|on)$|[a-z](?:At|On)$")


def with_dates_filled(node: Node, clock: Clock, errors: ErrorCollector) -> Node:
    """Return the node with every placeholder in it filled. A bad one is kept in `errors`, and stands for today."""
    if isinstance(node.value, list):
        return replace(node, value=[with_dates_filled(item, clock, errors) for item in node.value])
    if isinstance(node.value, dict):
        if len(node.value) == 1:
            [(key, value)] = node.value.items()
            if value.is_blank and is_meant_as_a_date(key):  # To YAML, an unquoted {today} is a mapping.
                return with_dates_filled(replace(node, value=as_placeholder(key)), clock, errors)
        return replace(node, value={key: with_dates_filled(part, clock, errors) for key, part in node.value.items()})
    if "{" not in node.value:
        return node

    def fill(found: re.Match[str]) -> str:
        if not is_meant_as_a_date(found["inside"]):
            return found[0]
        if found["escape"]:
            return found[0][1:]
        if _may_be_a_variable(found["inside"], clock):
            cause = (
                f"{found[0]} stays text, since it could be a variable of a template. For the date, write "
                f"{as_placeholder(found['inside'])}. To silence this, write \\{found[0]}."
            )
            _warn_once(f"warning: {node.refuse(cause)}")
            return found[0]
        try:
            return _filled(found["inside"].strip(), clock, is_alone=found[0] == found.string.strip())
        except ValueError as error:
            errors.add(node.refuse(str(error)))
            return clock.now.date().isoformat()

    text = _PLACEHOLDER.sub(fill, node.value)
    # A filled value is text, however it looks, unless it is a number of seconds.
    return node if text == node.value else replace(node, value=text, quoted=node.quoted or not text.isdecimal())


def as_placeholder(expression: str) -> str:
    """Return a relative date in the form in which any text of any suite may hold it."""
    return f"{{{_SPELLED_OUT.get(expression.strip().lower(), expression)}}}"


def with_placeholders_escaped(text: str) -> str:
    """Return a text in the form in which a file must hold it, to be read back as it is."""
    return _PLACEHOLDER.sub(
        lambda found: f"{found['escape']}\\{{{found['inside']}}}" if is_meant_as_a_date(found["inside"]) else found[0],
        text,
    )


def warn_of_missing_braces(node: Node) -> None:
    """Warn of `due_on: tomorrow` where nothing says that `due_on` is a date. Some tools do want that very word."""
    if not node.quoted and _NAME_OF_A_DATE.search(node.name) and is_relative(node.text()):
        date_form = as_placeholder(node.text())
        cause = f"nothing says that this is a date, so {node.value!r} stays text. For a date, write {date_form}."
        _warn_once(f"warning: {node.refuse(cause)} For text, put it in quotes.")


@cache
def _warn_once(warning: str) -> None:
    print_note(warning)


def is_meant_as_a_date(inside: str) -> bool:
    """Tell a relative date, even a mistyped one, from other text in braces, such as JSON or `{last name}`."""
    text = _FORMAT.split(inside, maxsplit=1)[0].strip().lower()
    if is_relative(text):
        return True
    if not re.fullmatch(r"(?:[a-z\d +-]|(?<=\d)[:.](?=\d))+", text):
        return False
    if re.search(rf"{AMOUNT}|\d.* ago\b|^in \d|^(?:next|last) (?:week|month|year)$", text):
        return True
    return any(get_close_matches(word, _DATE_WORDS, cutoff=0.8) for word in re.findall(r"[a-z]{4,}", text))


def _may_be_a_variable(inside: str, clock: Clock) -> bool:
    """Tell whether this is `{today}` or the like, which a mail template holds too, and no relative `now` asks for dates."""
    return inside.strip().lower() in _SPELLED_OUT and not clock.follows_real_day


def _filled(inside: str, clock: Clock, *, is_alone: bool) -> str:
    expression, *form = _FORMAT.split(inside, maxsplit=1)
    moment = clock.resolve(expression)
    if moment is None:
        raise ValueError(
            f"{{{inside}}} is not a date. Write it like {EXAMPLES}. For the text itself, put a backslash before it."
        )
    if form:
        text = _formatted(moment, form[0], clock.zone)
    elif isinstance(moment, datetime) and not is_alone:
        text = f"{moment:%Y-%m-%d %H:%M}"
    else:
        text = moment.isoformat()
    clock.used[inside if is_alone or text == moment.isoformat() or form else f"{inside} as %Y-%m-%d %H:%M"] = text
    return text


def _formatted(day: date, form: str, zone: tzinfo | None) -> str:
    moment = day if isinstance(day, datetime) else datetime.combine(day, time(), zone)

    def part(found: re.Match[str]) -> str:
        code = found["code"]
        if not code or code not in _DIRECTIVES:
            raise ValueError(f"{found[0]} is not a part of a date. Choose from: %{' %'.join(_DIRECTIVES)}.")
        if code == "s":
            return str(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()))
        text = moment.strftime(f"%{code}")
        return (text.lstrip("0") or "0") if found["unpadded"] else text

    return re.sub(r"%(?P<unpadded>-?)(?P<code>.?)", part, form)
