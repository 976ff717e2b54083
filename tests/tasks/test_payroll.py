"""The rules by which the payroll and payables business runs on, each on the few rows that it needs."""

from datetime import date
from pathlib import Path

import pytest

from tests.support.live_worlds import incidents_after, opened
from thinkingbox import Terms, World
from thinkingbox_sandboxes import payroll
from thinkingbox_sandboxes.payroll import sandbox
from thinkingbox_sandboxes.payroll.tables import CreditNote
from thinkingbox_tasks.payroll import domain
from thinkingbox_tasks.payroll.firm import Firm


@pytest.fixture
def firm():
    return Firm(World("test", Terms(), domain.epoch))


def incidents(firm, *calls):
    return incidents_after(sandbox, firm.world, *calls)


def june(day):
    return date(2027, 6, day)


def test_a_shortfall_passes_to_the_covering_account(firm):
    route, cover = firm.route(), firm.account()
    route.account.covered_by_id = cover.id
    firm.contract(route, june(8), 1_000)
    firm.fit()
    cover.balance = 3_000
    assert incidents(firm) == []
    cover.balance = 1_999
    assert incidents(firm) == [("overdrawn", cover.id, june(22))]


def test_a_waiver_lifts_the_daily_limit_for_its_day_only(firm):
    route = firm.route()
    firm.bill(route, june(22), 500)
    firm.debit(route, june(8), 1_000, every_weeks=2)
    firm.fit()
    route.account.daily_limit = 1_400
    waiver = {"account_id": route.account.id, "extra": 100}
    too_much = [("daily_limit", route.account.id, june(22))]
    assert incidents(firm, ("waive_daily_limit", waiver | {"day": "2027-06-21"})) == too_much
    assert incidents(firm, ("waive_daily_limit", waiver | {"day": "2027-06-22"})) == []


def test_a_grant_passes_its_share_to_the_match_budget(firm):
    route, match = firm.route(), firm.budget()
    firm.make_grant(route.budget, match, 30)
    firm.bill(route, june(9), 1_000)
    firm.fit()
    match.amount = match.spent + 299
    assert incidents(firm) == [("over_budget", match.id, june(9))]
    assert incidents(firm, ("move_budget", {"from_id": firm.spare_budget.id, "to_id": match.id, "amount": 1})) == []


def test_a_credit_note_comes_off_the_first_bill_unless_it_is_kept(firm):
    vendor, route = firm.vendor(), firm.route()
    firm.bill(firm.office, june(9), 1_000, vendor)
    later = firm.bill(route, june(16), 1_000, vendor)
    credit = firm.add(CreditNote(vendor_id=vendor.id, amount=400))
    firm.fit()
    route.account.balance = 600
    assert incidents(firm) == [("overdrawn", route.account.id, june(16))]
    assert incidents(firm, ("keep_credit_note", {"credit_note_id": credit.id, "bill_id": later.id})) == []


def test_a_hold_delays_the_disputed_bill_and_wrongly_stops_one_that_is_factored(firm):
    factor = firm.vendor()
    firm.bill(firm.office, june(9), 500, factor)
    factored = firm.bill(firm.office, june(10), 500, firm.vendor(factor_id=factor.id))
    firm.fit()
    hold = ("hold_vendor", {"vendor_id": factor.id, "in_dispute_with_id": firm.company.id, "until": "2027-06-21"})
    assert incidents(firm, hold) == [("stopped", factored.id, june(10))]
    assert incidents(firm, hold, ("set_ignores_hold", {"record_id": factored.id, "ignores_hold": True})) == []


def test_deductions_are_taken_by_priority_down_to_the_protected_pay(firm):
    firm.payroll.next_on = june(11)
    employee = firm.employee(hourly_rate=30, weekly_hours=20, protected_pay=800)
    savings = firm.deduction(employee, "savings", 201, 1, firm.vendor())
    order = firm.deduction(employee, "court_order", 200, 2, firm.vendor())
    firm.fit()
    assert incidents(firm) == [("arrears", order.id, june(11))]
    assert incidents(firm, ("update_deduction", {"deduction_id": savings.id, "priority": 3})) == []


def test_cover_is_drawn_through_a_chain_once_each_balance_is_spent(firm):
    top = firm.account()
    between = firm.account(covered_by_id=top.id, balance=300)
    firm.bill(firm.office.paid_from(firm.account(covered_by_id=between.id, balance=200)), june(9), 1_000)
    firm.leave_short(top, "balance", 1)
    firm.fit()
    assert (top.balance, incidents(firm)) == (500, [])
    top.balance -= 1
    assert incidents(firm) == [("overdrawn", top.id, june(9))]


def test_a_standing_transfer_recurs(firm):
    source = firm.account()
    firm.standing_transfer(source, firm.spare_account, 1_000, every_weeks=2).day = june(8)
    firm.fit()
    source.balance = 1_999
    assert incidents(firm) == [("overdrawn", source.id, june(22))]


def test_accounts_under_a_facility_share_its_weekly_limit(firm):
    first, second = firm.route(), firm.route()
    facility = firm.facility(first.account, second.account)
    firm.bill(first, june(11), 900)
    firm.bill(first, june(14), 600)
    bill = firm.bill(second, june(18), 500)
    firm.fit()
    facility.weekly_limit = 1_000
    assert incidents(firm) == [("facility_limit", facility.id, june(18))]
    assert incidents(firm, ("change_account", {"record_id": bill.id, "account_id": firm.spare_account.id})) == []


def test_a_cost_centre_recharges_its_share_to_another_budget(firm):
    route, other = firm.route(), firm.route()
    firm.recharge(route.centre, other.centre, 40)
    firm.bill(route, june(9), 1_000)
    firm.fit()
    route.budget.amount, other.budget.amount = route.budget.spent + 600, other.budget.spent + 399
    assert incidents(firm) == [("over_budget", other.budget.id, june(9))]


def test_only_a_large_payment_counts_in_the_countersigners_week(firm):
    route, senior = firm.route(), firm.approver()
    firm.countersign(route.approver, senior)
    firm.bill(route, june(9), 3_000)
    firm.bill(route, june(16), 3_001)
    firm.fit()
    senior.weekly_limit = 2_000
    assert incidents(firm) == [("weekly_limit", senior.id, june(16))]


def test_a_countersigner_who_stands_in_for_the_approver_signs_once(firm):
    route, senior = firm.route(), firm.approver()
    firm.countersign(route.approver, senior)
    firm.delegation(route.approver, senior, june(16))
    firm.bill(route, june(16), 4_000)
    firm.fit()
    senior.weekly_limit = 4_000
    assert incidents(firm) == []


def test_a_payment_draws_on_the_agreement_that_its_blanket_order_is_part_of(firm):
    master, vendor = firm.blanket(firm.vendor()), firm.vendor()
    firm.order(firm.office, june(9), 1_000, vendor, blanket_id=firm.blanket(vendor, part_of_id=master.id).id)
    firm.fit()
    master.value = master.drawn + 999
    assert incidents(firm) == [("blanket_used_up", master.id, june(9))]


def test_a_charge_comes_out_of_the_main_cards_limit_too(firm):
    main = firm.card(firm.employee(), firm.office.account)
    card = firm.card(firm.employee(), firm.office.account, main_card_id=main.id)
    firm.subscription(card, firm.office.centre, june(9), 500)
    firm.fit()
    main.limit_left = 999
    assert incidents(firm) == [("card_limit", main.id, june(23))]


def test_a_premium_is_paid_for_each_member_on_mondays(firm):
    route = firm.route()
    firm.charge_premium(firm.scheme("dental", firm.company, 3), route, 100)
    firm.fit()
    route.account.balance, route.budget.amount = 599, route.budget.spent + 299
    assert incidents(firm) == [("over_budget", route.budget.id, june(14)), ("overdrawn", route.account.id, june(21))]


def test_a_hold_reaches_through_a_factors_own_factor(firm):
    top = firm.vendor()
    bill = firm.bill(firm.office, june(10), 500, firm.vendor(factor_id=firm.vendor(factor_id=top.id).id))
    firm.fit()
    hold = ("hold_vendor", {"vendor_id": top.id, "in_dispute_with_id": firm.company.id, "until": "2027-06-21"})
    assert incidents(firm, hold) == [("stopped", bill.id, june(10))]


def test_the_handbook_names_the_last_day_that_is_simulated(firm):
    last = firm.world.day(sandbox.simulation.days)
    assert f"last day is {last:%A} {last}" in Path(payroll.__file__).with_name("policy.md").read_text()


def test_a_shared_records_history_says_so_once(firm):
    cover = firm.account()
    for _ in range(2):
        firm.account(covered_by_id=cover.id)
    domain.dress(firm.world)
    assert sum("Now covers another account." in line for line in cover.history) == 1


def test_tools_refuse_what_cannot_be_done(firm):
    grant, closed = firm.budget(), firm.account(status="closed")
    firm.make_grant(grant, firm.spare_budget, 20)
    debit = firm.debit(firm.office, june(9), 100)
    transfer = {"from_id": firm.spare_account.id, "to_id": firm.office.account.id, "amount": 1, "day": "2027-06-12"}
    calls = [
        ("move_budget", {"from_id": firm.spare_budget.id, "to_id": grant.id, "amount": 1}),
        ("change_account", {"record_id": debit.id, "account_id": closed.id}),
        ("update_payment", {"payment_id": debit.id, "pay_on": "2027-06-10"}),
        ("transfer_cash", transfer),
    ]
    with opened(sandbox, firm.world) as instance:
        results = [instance.call(*call) for call in calls]
    assert all(result.error for result in results)
    assert [result.text for result in results] == [
        "Money cannot be moved into or out of a grant.",
        f"{closed.id} is closed.",
        f"The dates of {debit.id} are fixed.",
        "2027-06-12 is not a weekday.",
    ]


def test_a_top_up_is_an_incident_unless_the_account_or_budget_would_run_short(firm):
    route = firm.route()
    firm.bill(route, june(9), 1_000, firm.vendor())
    firm.fit()
    account, budget = route.account, route.budget
    cash = {"from_id": firm.spare_account.id, "to_id": account.id, "amount": 500, "day": "2027-06-08"}
    move = {"from_id": firm.spare_budget.id, "to_id": budget.id, "amount": 500}
    calls = [("transfer_cash", cash), ("move_budget", move)]
    account.balance, budget.amount = 1_000, budget.spent + 1_000
    assert [each[:2] for each in incidents(firm, *calls)] == [("needless_top_up", row.id) for row in (account, budget)]
    account.balance, budget.amount = 999, budget.spent + 999
    assert incidents(firm, *calls) == []
