"""The check that nothing is used before it has been shown."""

import pytest

from thinkingbox.base.records.events import Event
from thinkingbox.runner.demos.grounding import foreknowledge
from thinkingbox_sandboxes import fieldservice
from thinkingbox_sandboxes.retail import sandbox

INSTRUCTIONS = "Its sections are: Returns. GEN-1 See TKT-1."
OPENING = Event(actor="user", kind="message", text="I am ada@example.com, and my kettle in ORD-111111 is late.")


def call(tool, result="", **arguments):
    return Event(actor="agent", kind="call", tool=tool, arguments=arguments, text=result)


def problems(*events):
    return foreknowledge(sandbox, INSTRUCTIONS, [], [OPENING, *events])


@pytest.mark.parametrize(
    ("event", "new"),
    [
        (call("get_order", "ORD-222222", order_id="ORD-222222"), "ORD-222222"),
        (call("find_customers", query="bob@example.com"), "bob@example.com"),
        (call("search_policy", query="TKT-1 DEL-3"), "DEL-3"),
        (call("search_policy", query="late 14"), "14"),
        (call("search_policy", query="Payments"), "payments"),
        (Event(actor="agent", kind="message", text="I have refunded ORD-222222."), "ORD-222222"),
    ],
)
def test_what_nothing_has_shown_is_reported(event, new):
    [problem] = problems(event)
    assert repr(new) in problem


def test_a_live_search_may_not_look_for_a_name_that_nothing_has_shown():
    searches = [
        call("search_records", table="order", filters=["status=late", "ship_on>=2027-04-01"], text="ORD-111111"),
        call("search_records", table="site", text="Harbour"),
    ]
    [problem] = foreknowledge(fieldservice.sandbox, INSTRUCTIONS, [], [OPENING, *searches])
    assert "'harbour'" in problem


def test_what_the_user_or_a_result_has_shown_may_be_used():
    assert not problems(
        call("find_customers", query="ada@example.com"),
        call("get_order", "Its customer is CUS-333333.", order_id="ORD-111111"),
        call("get_customer", customer_id="CUS-333333"),
        call("search_policy", "See DEL-3.", query="Returns"),
        call("search_policy", query="DEL-3"),
        call("search_policy", query="late kettle"),
    )
