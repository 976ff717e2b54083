"""Tells whether a replay's tools gave the results that the agent got."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.issued_tokens import without_tokens

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?|(?<![\w.])\d{10}(\d{3}){0,3}(\.\d+)?(?!\w)")
_ANY_ZONE = timedelta(hours=14)


def results_differ(old: Trial, new: Trial, real_clock_since: datetime | None) -> bool:
    """Compare two attempts' results, without what a suite's own server makes anew in each.

    `real_clock_since` is given for such a server. Its times from then on are not compared, and nor are its tokens.
    """

    def without_stamp(found: re.Match[str]) -> str:
        moment = _moment(found[0])
        assert real_clock_since
        is_stamp = moment and real_clock_since - _ANY_ZONE <= moment <= datetime.now(UTC) + _ANY_ZONE
        return "(a time)" if is_stamp else found[0]

    def results(trial: Trial) -> list[str]:
        texts = [event.text for event in trial.events if event.tool]
        if real_clock_since:
            texts = [_TIME.sub(without_stamp, without_tokens(text)) for text in texts]
        return ["".join(text.split()) for text in texts]  # An earlier release had more whitespace in its JSON.

    return results(old) != results(new)


def _moment(text: str) -> datetime | None:
    if text[:10].isdecimal():
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=UTC)
    return None
