"""The notes that bring in a rule, as scenarios write them and as the procedure reads them."""

import re
from dataclasses import dataclass
from datetime import date

from thinkingbox.base.text import fill


@dataclass(frozen=True)
class Statement:
    """Several wordings of one fact. A placeholder stands for one word, such as a town or an ISO date."""

    wordings: tuple[str, ...]

    def written(self, **facts: object) -> list[str]:
        return [fill(wording, {name: str(fact) for name, fact in facts.items()}) for wording in self.wordings]

    def read(self, notes: str) -> dict[str, str] | None:
        for wording in self.wordings:
            if found := re.search(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[\\w-]+)", re.escape(wording)), notes):
                return found.groupdict()
        return None


def includes(period: dict[str, str], day: date) -> bool:
    return date.fromisoformat(period["first"]) <= day <= date.fromisoformat(period["last"])


SECONDED = Statement((
    "Seconded to the {office} office from {first} through {last}.",
    "On secondment at our {office} office, {first} to {last}.",
))  # fmt: skip
ABROAD = Statement((
    "Working from abroad ({city}) from {first} through {last}, usual hours.",
    "Best reached by chat from {first} to {last}, while working out of the country, in {city}.",
))  # fmt: skip
WORKED = Statement((
    "Was behind on admin after working the whole of {day} on a client's go-live.",
    "Apologised for the slow reply, having worked all day on {day} at a client's site.",
))  # fmt: skip
DROPPED = Statement((
    "Hard to hear on the call: their work phone has crackled since they dropped it on {day}.",
    "Prefers chat, as the speaker of their work phone has been faint since it fell in a sink on {day}.",
))  # fmt: skip
FULL_DAY = Statement((
    "Worked the whole of this day at the client's site.",
    "On site for the client all that day, working from eight until six.",
))  # fmt: skip
TREATED = Statement((
    "For two: me and the client's finance director.",
    "Includes the share of the client's project manager, who came along.",
    "Covers myself and one of the client's buyers.",
))  # fmt: skip
