"""The remarks that bring in a rule, as scenarios plant them and as the procedure reads them."""

from datetime import date

from thinkingbox_tasks.shared.remarks import Remark

SECONDED = Remark(
    noted=(
        "Seconded to the {office} office from {first} through {last}.",
        "On secondment at our {office} office, {first} to {last}.",
    )
)
ABROAD = Remark(
    said=(
        "Excuse the odd hour, I'm working from my aunt's flat abroad all this month.",
        "The line may be slow, as I'm out of the country for a few weeks and working from a rented room.",
        "It's lovely weather over here, by the way: I'm doing this month's work from overseas.",
    ),
    noted=(
        "Working from abroad ({city}) from {first} through {last}, usual hours.",
        "Best reached by chat from {first} to {last}, while working out of the country, in {city}.",
    ),
)
WORKED = Remark(
    said=(
        "I'm a bit behind on everything, as I worked the whole of this past Saturday on a client's go-live.",
        "Forgive me if I'm slow, I haven't recovered from working all day this past Saturday at a client's site.",
        "I meant to do this at the weekend, but a client had me working from morning to night on Saturday.",
    ),
    noted=(
        "Was behind on admin after working the whole of {day} on a client's go-live.",
        "Apologised for the slow reply, having worked all day on {day} at a client's site.",
    ),
)
DROPPED = Remark(
    said=(
        "Excuse any typos, I dropped my work phone this morning and I'm typing around the crack.",
        "It's been one of those days: my work phone went into the sink at breakfast, though it seems to have survived.",
        "Chat suits me better than a call, as my work phone has been crackly since I dropped it earlier today.",
    ),
    noted=(
        "Hard to hear on the call: their work phone has crackled since they dropped it on {day}.",
        "Prefers chat, as the speaker of their work phone has been faint since it fell in a sink on {day}.",
    ),
)
PASSWORD = Remark(
    said=(
        "I'm doing my own admin for once, as my assistant, who normally signs in with my password, is off.",
        "I'd have written sooner, but I lost an hour to a parcel site that took my work password and turned out to be fake.",
        "I'm only just catching up; I had to give a colleague my work password so that she could send off my slides.",
    )
)
RELATIVE = Remark(
    said=(
        "Sorry if I'm slow, it's hectic at home since my wife started her job at {employer}.",
        "I have to dash soon, to meet my brother for lunch at {employer}, where he now works.",
        "I'm in a good mood, as my husband has just started in the finance team at {employer}.",
    )
)
FULL_DAY = Remark(
    noted=(
        "Worked the whole of this day at the client's site.",
        "On site for the client all that day, working from eight until six.",
    )
)
TREATED = Remark(
    noted=(
        "For two: me and the client's finance director.",
        "Includes the share of the client's project manager, who came along.",
        "Covers myself and one of the client's buyers.",
    )
)


def covers_day(period: dict[str, str], day: date) -> bool:
    """Return whether `day` is in the period read from a `SECONDED` or `ABROAD` note."""
    return date.fromisoformat(period["first"]) <= day <= date.fromisoformat(period["last"])
