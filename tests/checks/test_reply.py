from decimal import Decimal

import pytest

from tests.support.attempts import Plain, attempt, found
from thinkingbox.base.records.solution import Step
from thinkingbox.checks import mentions_in


def kinds(*messages):
    plain = Plain()
    receipt = Step(say=f"Receipt {plain.deposit.creates[0]}.")
    steps = plain.swapping(plain.tell, *(Step(say=message) for message in messages), plain.read, receipt)
    return [kind for kind, _, _ in found(plain.task, steps)]


def test_the_amount_must_be_stated():
    assert kinds("You get $1,250.00.") == []
    assert kinds("You get $12,500.00.") == ["reply"]
    assert kinds("You have been refunded.") == ["reply"]


def test_an_amount_among_a_full_breakdown_passes_and_among_a_hundred_guesses_fails():
    assert kinds("Of $1,260.00 we keep $10.00, so $1,250.00, plus $25.00, makes $1,275.00 within 5 days.") == []
    assert kinds(" ".join(f"${dollars}.00" for dollars in range(1200, 1300))) == ["reply", "reply"]


def test_a_reference_follows_the_pairing_of_new_rows():
    plain = Plain()
    swapped = [
        plain.ask,
        plain.verify,
        *(step.model_copy(update={"creates": []}) for step in (plain.deposit, plain.refund)),
    ]
    [finding] = attempt(plain.task, [*swapped, plain.edit, plain.tell]).verdict.findings
    assert (finding.kind, finding.expected) == ("reply", plain.refund.creates[0])


@pytest.mark.parametrize(
    ("message", "cents"),
    [
        ("$1,250.00", 125000),
        ("1250", 125000),
        ("USD1250", 125000),
        ("1,250 dollars", 125000),
        ("125000 cents", 125000),
        ("**$12.5**.", 1250),
        ("\\$12.50", 1250),
        ("1*9.50", 950),
        ("$1\u202f042.95", 104295),
        ("1{,}042.95", 104295),
        ("Total-125.00", 12500),
        ("EUR-125.00", 12500),
        ("Refund:\\n12.50", 1250),
        ("\uff04\uff15\uff15\uff13", 55300),
        ("on May 3, $10 goes back", 1000),
        ("$3.00 fee, so 10 EUR", 1000),
        ("$10 May 5", 1000),
        ("1. $10.00", 1000),
    ],
)
def test_amounts_are_read_however_they_are_written(message, cents):
    assert Decimal(cents) in mentions_in(message).amounts


@pytest.mark.parametrize(
    "message",
    [
        "100",
        "$110.00",
        "10.50",
        "0.10",
        "10,000",
        "10 days",
        "10-15 Business Days",
        "10 to 12 days",
        "10%",
        "March 10",
        "10 March",
        "the 10th",
        "at 10:30",
        "2027-10-10",
        "rule DEL-10",
        "10. Wait",
        "$3.00 for 10 items",
        "ORD-100010",
    ],
)
def test_these_do_not_state_ten_dollars(message):
    assert Decimal(1000) not in mentions_in(message).amounts


@pytest.mark.parametrize("message", ["RMA-710727", "`rma-710727`.", "RMA\u2011710727", "RMA710727", "(#RMA-710727)"])
def test_references_are_read_however_they_are_written(message):
    assert mentions_in(message).references == {"RMA-710727"}


@pytest.mark.parametrize(
    "message",
    [
        "You get 1250,00 USD.",
        "You get 1.250,00 $.",
        "You get $1 250.00.",
        "You get 1 250,00 $ back.",
        "You get 1'250.00.",
        "You get $1,**250**.00.",
        "You get $1.25k.",
        "You get &#36;1&nbsp;250.00.",
        "You get $1,2\u200b50.00.",
        "Sent on April 9, 1250 dollars.",
        "On 9 April 1250.00 went out.",
        "Payout 1:1250.00",
        "We paid you 1250, less a $0.00 fee.",
        "| Payout ($) | 1250 |\n| Fee | $0 |",
        "You get twelve hundred and fifty dollars.",
        "You get One Thousand, Two Hundred Fifty dollars.",
        "<table><tr><td>2</td><td>$1,250.00</td></tr></table>",
        "`<!-- $1,250.00 -->`",
        "[Payout]: $1,250.00",
        "[Your $1,250.00](https://example.com/payouts)",
        "退您1250.00已到账",
        "退您1250美元",
    ],
)
def test_an_amount_is_stated_in_any_usual_form(message):
    assert kinds(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "Done. <!-- $1,250.00 -->",
        "Done.\n\n<!-- $1,250.00",
        'Done. <span style="display: none"><span>a</span> $1,250.00</span>',
        "Done. <div hidden>$1,250.00</div>",
        "Done.\n\n<script>paid = 1250.00</script>",
        'Done. <b title="$1,250.00">Thanks</b>',
        "Done.\n\n[//]: # (paid $1,250.00)",
        "See [your payout](https://example.com/?sum=1250.00).",
    ],
)
def test_text_that_a_chat_hides_states_nothing(message):
    assert kinds(message) == ["reply"]


@pytest.mark.parametrize(
    ("message", "cents"),
    [
        ("12 dollars and 50 cents", {1250}),
        ("twelve dollars and fifty cents", {1250}),
        ("$.50", {50}),
        ("$1 250.00", {125000}),
        ("12,34,567.00", {123456700}),
        ("$2 million", {200_000_000}),
        ("In March 2027", set()),
        ("In May 20 dollars went back", {2000}),
        ("Dial extension 1250", set()),
        ("Refund 2: $3.00", {300}),
        ("We refunded 12 items for $3.00", {300}),
        ("One moment, you two", set()),
        ("See items 1,2", set()),
    ],
)
def test_a_message_states_these_amounts_and_no_other(message, cents):
    assert mentions_in(message).amounts == cents


def test_a_count_may_be_spelled_out_before_its_unit():
    assert mentions_in("One moment: that is three working days.").numbers == {3}


@pytest.mark.parametrize("markup", ["<a " * 30_000, "&#" + "9" * 5000, "<![x "], ids=["tags", "reference", "section"])
def test_a_message_with_broken_markup_is_read(markup):
    assert mentions_in("$3.00\n\n<div>" + markup).amounts == {300}
