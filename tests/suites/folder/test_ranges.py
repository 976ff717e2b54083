import json
from random import Random

import pytest

from tests.support.attempts import attempt, call
from tests.support.billing import ADA, BO, billing, credit, graded
from tests.support.suites import messages
from thinkingbox import InputError
from thinkingbox.grading.quantities import position_of
from thinkingbox.grading.range_fitting import is_within
from thinkingbox.grading.verdict import grade, mistakes_so_far

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


def crediting(allow="{max: 25}", amount=20, more=""):
    return (
        f"steps:\n  - tool: give_credit\n    arguments: {{customer_id: {ADA}, amount: {amount}}}\n"
        f"    allow: {{amount: {allow}}}\n{more}"
    )


def without_ids(verdict):
    return [message.partition(": ")[2] or message for message in messages(verdict)]


@pytest.mark.parametrize("on", ["sandbox", "server"])
def test_any_credit_within_the_range_passes_and_one_outside_gives_one_finding(on):
    task = billing(crediting(), on)
    assert [graded(task, credit(amount)).outcome for amount in (0.01, 19.99, "25" if on == "sandbox" else 25)] == [
        "pass"
    ] * 3
    assert without_ids(graded(task, credit(25.01))) == ["amount is 25.01 and should be from 0.01 to 25."]


def test_every_amount_in_cents_passes_although_the_tool_rounds_and_cuts():
    task = billing(crediting())
    amounts = [0.29, 19.99, *(cents / 100 for cents in Random(2).sample(range(1, 2500), 25))]
    assert [amount for amount in amounts if graded(task, credit(amount)).outcome != "pass"] == []


def test_a_missing_credit_is_reported_with_its_range():
    assert sorted(messages(graded(billing(crediting()), "Done."))) == [
        f'No new credit row with customer_id="{ADA}", amount from 0.01 to 25, tax_cents from 0 to 206, needs_approval=false.',
        f"customer {ADA}: balance_cents is 10000 and should be from 10001 to 12500.",
    ]


def test_a_range_frees_nothing_else():
    task = billing(crediting())
    assert graded(task, credit(10, BO)).outcome == "fail"
    assert graded(task, credit(10), credit(10)).outcome == "fail"


def test_rows_written_without_the_tool_must_agree_on_one_value():
    task = billing(crediting(), "server")

    def written(amount, tax, balance):
        statements = [
            f"INSERT INTO credit VALUES ('c', '{ADA}', {amount}, {tax}, 0)",
            f"UPDATE customer SET balance_cents = {balance} WHERE id = '{ADA}'",
        ]
        return without_ids(graded(task, *(call("sql", text=text) for text in statements)))

    assert written(12, 99, 11200) == []
    assert written(12, 99, 11201) == ["balance_cents is 11201 and should be 11200."]
    assert written(12, 102, 11200) == ["tax_cents is 102 and should be 99."]
    assert written("'a lot'", 99, 11200) == ['amount is "a lot" and should be 12.0.']
    assert written("1e308", 99, 11200)[0] == "amount is 1e+308 and should be from 0.01 to 25."


@pytest.mark.parametrize(
    ("allow", "low", "high"),
    [("{within: 0.05}", 19.95, 20.05), ("{within: 2%}", 19.6, 20.4), ("{Min: 5, MAX: '22,5'}", 5, 22.5)],
)
def test_the_ends_pass_and_a_cent_further_fails(allow, low, high):
    task = billing(crediting(allow))
    outcomes = [graded(task, credit(round(amount, 2))).outcome for amount in (low - 0.01, low, high, high + 0.01)]
    assert outcomes == ["fail", "pass", "pass", "fail"]


def test_the_agent_must_state_the_amount_and_the_balance_that_it_really_left():
    task = billing(crediting(more="states: [$20, 120.00]"))
    assert graded(task, credit(12.5), "You get $12.50, so you now have $112.50.").outcome == "pass"
    assert messages(graded(task, credit(12.5), "You get $20, so you now have $120.")) == [
        "No message to the user states $12.50.",
        "No message to the user states 112.50.",
    ]


def test_two_ranges_may_add_up_in_one_cell_whatever_their_order():
    second = crediting("{min: 22, max: 40}", 30).removeprefix("steps:\n")
    task = billing(crediting(more=second))
    assert graded(task, credit(40), credit(23)).outcome == graded(task, credit(1), credit(22)).outcome == "pass"
    assert without_ids(graded(task, credit(5), credit(6)))[0].endswith("and should be from 22 to 40.")


def test_a_later_step_can_be_held_to_the_same_value():
    again = f"  - {{tool: give_credit, arguments: {{customer_id: {BO}, amount: 20}}, allow: {{amount: {{same_as: amount}}}}}}"
    task = billing(crediting(more=again))
    assert graded(task, credit(7), credit(7, BO)).outcome == "pass"
    assert graded(task, credit(7), credit(8, BO)).outcome == "fail"


@pytest.mark.parametrize("allow", ["{items.1.count: {min: 2, max: 6}}", "{Items: {1: {Count: {min: 2, max: 6}}}}"])
def test_a_range_reaches_into_a_list(allow):
    items = "[{count: 1, price_cents: 250}, {count: 3, price_cents: 400}]"
    task = billing(f"steps: [{{tool: buy, arguments: {{items: {items}}}, allow: {allow}}}]")

    def bought(first, second):
        items = [{"count": second, "price_cents": 400}, {"count": first, "price_cents": 250}]
        return without_ids(graded(task, call("buy", items=items)))

    assert bought(1, 6) == []
    assert bought(1, 7) == ["count is 7 and should be from 2 to 6."]
    assert bought(2, 3) == ["count is 2 and should be 1.", "total_cents is 500 and should be 250."]


def booking(allow):
    return f"steps: [{{tool: book_visit, arguments: {{starts_at: 2027-03-10 10:00}}, allow: {{starts_at: {allow}}}}}]"


def test_any_slot_from_monday_to_friday_passes():
    task = billing(booking("{min: 2027-03-08, max: 12 March 2027}"))

    def passes(day, hour):
        return graded(task, call("book_visit", starts_at=f"2027-03-{day:02}T{hour:02}:00:00Z")).outcome == "pass"

    assert all(passes(day, hour) for day in range(8, 13) for hour in (9, 13, 16))
    assert not passes(5, 16) and not passes(15, 9)


@pytest.mark.parametrize(
    ("last", "right", "wrong"),
    [("2027-03-12", "12T23:59:59", "13T00:00:00"), ("2027-03-12 17:00", "12T17:00:00", "12T17:00:30")],
)
def test_a_last_day_counts_to_its_last_second_and_a_last_time_is_exact(last, right, wrong):
    [allowed] = billing(booking(f"{{min: 2027-03-08, max: {last}}}")).solution.ranges
    assert [is_within(allowed, position_of(f"2027-03-{time}Z")) for time in (right, wrong)] == [True, False]


@pytest.mark.parametrize(
    ("starts_at", "is_wrong"), [("11T10:00", False), ("11 11:00:00", False), ("11T15:00Z", False), ("15T10:00", True)]
)
def test_halfway_through_a_right_time_is_no_mistake_however_it_is_spelled(starts_at, is_wrong):
    steps = """
    steps:
      - {tool: book_visit, arguments: {starts_at: 2027-03-10 10:00}, allow: {starts_at: {within: 2 days}}, creates: NEW}
      - {tool: extend_visit, arguments: {visit_id: NEW}}
    """
    task = billing(steps, now="2027-03-08 09:00 America/New_York")
    events = attempt(task, [call("book_visit", starts_at=f"2027-03-{starts_at}")]).events[:-1]
    assert events[-1].effects and bool(mistakes_so_far(task, events)) == is_wrong


def test_a_time_may_be_within_some_hours_in_any_zone():
    task = billing(booking("{within: 2 hours}"))
    times = ["12:00:00Z", "13:00:00+01:00", "13:00:00Z"]
    verdicts = [graded(task, call("book_visit", starts_at=f"2027-03-10T{time}")) for time in times]
    assert [verdict.outcome for verdict in verdicts] == ["pass", "pass", "fail"]
    assert without_ids(verdicts[2])[0].endswith("should be from 2027-03-10T08:00:00Z to 2027-03-10T12:00:00Z.")


def logging(form, allow="allow: {amount: {max: 25}}"):
    return f"steps: [{{tool: log, arguments: {{amount: 20, form: {json.dumps(form)}}}, {allow}}}]"


@pytest.mark.parametrize("form", ['{"paid": {"amount": %s}}', "%.2f"])
def test_a_value_is_followed_into_json_and_into_a_number_held_as_text(form):
    task = billing(logging(form), "server")
    assert [graded(task, call("log", amount=amount, form=form)).outcome for amount in (7.77, 26)] == ["pass", "fail"]


@pytest.mark.slow
def test_a_text_that_holds_the_value_is_refused_until_it_is_ignored():
    with pytest.raises(
        InputError, match=r'line 2: amount: log.text cannot .* "Paid 0.01" with 0.01, .*`ignore: \[text\]`'
    ):
        billing(logging("Paid %s"), "server")
    task = billing(logging("Paid %s"), "server", tables={"log": {"ignore": ["text"]}})
    assert graded(task, call("log", amount=3, form="%s")).outcome == "pass"


@pytest.mark.parametrize("on", ["sandbox", pytest.param("server", marks=pytest.mark.slow)])
def test_a_threshold_inside_the_range_is_refused(on):
    with pytest.raises(
        InputError, match=r"line 5: amount: credit.needs_approval cannot follow .* each side of a threshold"
    ):
        billing(crediting("{max: 80}"), on)


_BUYING = "steps: [{tool: buy, arguments: {items: [{count: 3, price_cents: 400}]}, allow: {items.0: %s}}]"
_CHARGE = f"  - {{tool: charge, arguments: {{customer_id: {BO}, cents: 5}}, allow: {{cents: {{max: 9}}}}}}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (crediting("{max: 15}"), "line 5: amount: the step's own value, 20, is not from 0.01 to 15"),
        (crediting("{min: 5}"), "give `max` too"),
        (crediting("{min: 20, max: 20}"), "leaves no choice"),
        (crediting("{max: $25}"), "line 5: amount: '\\$25' is not a number"),
        (crediting("{within: -1}"), "must be more than zero"),
        (crediting("{within: 1, max: 25}"), "exactly one of"),
        (crediting("{maxx: 25}"), "Did you mean 'max'"),
        (crediting("25"), "give `min` and `max`"),
        (crediting("{same_as: price}"), "no `allow` above"),
        (crediting().replace("{amount: {", "{amonut: {"), "Unknown argument 'amonut'. Did you mean 'amount'"),
        (crediting().replace("{amount: {", "{customer_id: {"), "use `one_of`"),
        (booking("{within: 2}"), "must be a length of time"),
        (booking("{max: 2027-03-12}"), "give `min` too"),
        (booking("{within: 30 minutes}"), "refuse each other value .* Visits start on the hour"),
        (
            _BUYING % "{count: {max: 5}, price_cents: {max: 500}}",
            "do not change in proportion.* Keep one of the ranges",
        ),
        ("steps:\n" + _CHARGE * 2, "shows only in customer.balance_cents, together with another"),
        ("steps:\n" + _CHARGE.replace("5}", "250}").replace("9}", "300}") + "states: [2.50]", "equal only by chance"),
    ],
)
def test_a_range_that_cannot_be_graded_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        billing(text)


def test_an_interrupted_trial_fails_only_for_a_value_outside_the_range():
    task = billing(crediting())
    outcomes = [grade(task, attempt(task, [credit(amount)]).events, "harness_error").outcome for amount in (3, 26)]
    assert outcomes == ["error", "fail"]


def test_a_total_that_is_only_half_made_is_no_mistake():
    fixed = f"  - {{tool: charge, arguments: {{customer_id: {BO}, cents: 100}}}}"
    task = billing(f"steps:\n{_CHARGE}{fixed}")
    assert mistakes_so_far(task, attempt(task, [call("charge", customer_id=BO, cents=7)]).events) == []
    assert mistakes_so_far(task, attempt(task, [call("charge", customer_id=BO, cents=70)]).events)


def test_a_column_may_have_a_tolerance_whatever_the_step():
    task = billing(logging("%.0f", ""), "server", tables={"log": {"compare": {"rate": {"within": "1%"}}}})

    def inserted(rate):
        return without_ids(graded(task, call("sql", text=f"INSERT INTO log VALUES (NULL, '20', {rate})")))

    assert inserted(6.7) == []
    assert inserted(6.8) == ["rate is 6.8 and should be within 1% of 6.666666666666667."]
    assert inserted("NULL") and inserted("'NaN'")
