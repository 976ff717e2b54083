"""Calendar months, by which the bank works out rebates and interest."""

from datetime import date

from thinkingbox_sandboxes.shared.dates import DAY, date_range


def month_before(day: date) -> list[date]:
    """Return the days of the calendar month before the one that `day` is in."""
    last = day.replace(day=1) - DAY
    return date_range(last.replace(day=1), last)
