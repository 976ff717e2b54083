from datetime import date

import pytest

from thinkingbox_sandboxes.shared.dates import add_business_days, add_months, count_business_days, full_years

THURSDAY, FRIDAY, SATURDAY, MONDAY, TUESDAY = (date(2027, 3, day) for day in (4, 5, 6, 8, 9))


@pytest.mark.parametrize(
    ("start", "count", "expected"),
    [(THURSDAY, 1, FRIDAY), (THURSDAY, 2, TUESDAY), (TUESDAY, -1, FRIDAY), (SATURDAY, 0, SATURDAY)],
)
def test_adding_business_days_skips_weekends_and_holidays(start: date, count: int, expected: date) -> None:
    assert add_business_days(start, count, {MONDAY}) == expected


def test_counting_business_days_includes_only_the_later_date() -> None:
    assert count_business_days(THURSDAY, TUESDAY, {MONDAY}) == 2
    assert count_business_days(THURSDAY, THURSDAY) == 0
    assert count_business_days(TUESDAY, THURSDAY) == 0


def test_a_year_is_full_on_its_anniversary() -> None:
    assert [full_years(date(2000, 3, 5), day) for day in (THURSDAY, FRIDAY)] == [26, 27]


def test_adding_months_crosses_years() -> None:
    assert [add_months(FRIDAY, count) for count in (-3, 10)] == [date(2026, 12, 5), date(2028, 1, 5)]
