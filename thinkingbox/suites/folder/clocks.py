"""Reads `now`, in suite.yaml and in a task file, and tells which day it really is."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, tzinfo

from dateutil import tz

from thinkingbox.base.parsing.dates import read_moment
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.syntax_tree import Node

_ZONE = re.compile(r"\s+(?:(?P<name>UTC|[A-Z]+(?:/[A-Z][\w+-]*)+)|(?:UTC)?(?P<offset>[+-]\d\d:\d\d))$", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class SuiteClock(Clock):
    opened_on: date
    """The real day for which the suite was opened."""
    names_zone: bool
    """Whether `now` names a time zone, which is then taken to be the server's."""


def real_now() -> datetime:
    """Return the real time, in this machine's zone. Everything that follows the real day asks here."""
    return datetime.now().astimezone()


def real_days(clock: SuiteClock) -> tuple[date, ...]:
    """Return today in each zone that the server may go by: the one that the suite names, or else UTC and this machine's."""
    now = real_now()
    if clock.names_zone:
        return (now.astimezone(clock.now.tzinfo).date(),)
    return now.astimezone(UTC).date(), now.date()


def is_zone_in_doubt(clock: SuiteClock) -> bool:
    """Tell whether the server may go by either of two zones. This does not depend on the hour, as their dates do."""
    return not clock.names_zone and bool(real_now().utcoffset())


def read_suite_clock(node: Node | None, today: date | None = None) -> SuiteClock:
    """Read a suite's `now`. If it is relative or absent, it counts from `today`, or else from the real day."""
    text, zone = _split_zone(node) if node else ("", None)
    today = today or real_now().astimezone(zone or UTC).date()
    midnight = Clock(datetime.combine(today, time(), zone or UTC), has_time=False, today=today)
    clock = _read_now(node, text, midnight) if node else replace(midnight, is_stated=False)
    return SuiteClock(**vars(clock), opened_on=today, names_zone=zone is not None)


def read_task_clock(node: Node | None, suites: Clock) -> Clock:
    """Read a task file's `now`, against its suite's. The result has a record of its own."""
    if node is None:
        return replace(suites, used={})
    if not suites.is_stated:
        raise node.error("The server goes by its own clock. To tell the agent a time, give `now` in the suite too.")
    text, zone = _split_zone(node)
    return _read_now(node, text, replace(suites, now=suites.now.replace(tzinfo=zone or suites.now.tzinfo)))


def _read_now(node: Node, text: str, outer: Clock) -> Clock:
    try:
        moment = outer.resolve(text)
        if moment is None:
            fixed = read_moment(text)
            return Clock(fixed.replace(tzinfo=fixed.tzinfo or outer.zone))
    except ValueError as error:
        raise node.refuse(str(error)) from None
    if isinstance(moment, datetime):
        return replace(outer, now=moment, has_time=True, used={})
    return replace(outer, now=datetime.combine(moment, outer.now.timetz()), used={})


def _split_zone(node: Node) -> tuple[str, tzinfo | None]:
    """Split `today Europe/Berlin` into the date and the zone, if it ends in one."""
    in_braces = isinstance(node.value, dict) and [part.value for part in node.value.values()] == [""]
    text = re.sub("[{}]", "", next(iter(node.entries())) if in_braces else node.text()).strip()
    found = _ZONE.search(text)
    if found is None:
        return text, None
    zone: tzinfo | None = UTC
    if found["offset"]:
        try:
            zone = time.fromisoformat(f"00:00{found['offset']}").tzinfo
        except ValueError:
            zone = None
    elif found["name"].upper() != "UTC":
        zone = tz.gettz(found["name"])
    if zone is None:
        raise node.refuse(f"{found[0].strip()} is not a time zone. Write it like UTC, +02:00 or Europe/Berlin.")
    return text[: found.start()], zone
