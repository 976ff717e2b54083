"""The everyday business that all payroll tasks share. Nothing in it goes wrong by itself."""

from collections.abc import Sequence

from thinkingbox import Terms, World
from thinkingbox_sandboxes.payroll.tables import (
    CreditNote,
    LimitWaiver,
    Transfer,
)
from thinkingbox_tasks.payroll.firm import Firm, Route
from thinkingbox_tasks.payroll.histories import dress

_FIRMS = 22


def populate(world: World[Terms]) -> None:
    for _ in range(_FIRMS):
        firm = Firm(world)
        routes = [firm.route(), firm.route(), firm.route(firm.sister)]
        _link(firm, *routes)
        _plant_payables(firm, [*routes, firm.office])
        _plant_people(firm, routes)
        firm.fit()
    dress(world)


def _link(firm: Firm, first: Route, second: Route, third: Route) -> None:
    """Tie departments together by cover, facilities, sweeps, grants, recharges and signatures."""
    world = firm.world
    first.account.covered_by_id = firm.office.account.id
    firm.make_grant(first.budget, second.budget, world.pick(20, 30, 40))
    firm.recharge(third.centre, firm.centre(second.budget), world.pick(10, 25, 50))
    firm.facility(first.account, second.account, third.account)
    firm.standing_transfer(firm.office.account, firm.at_sister.account, world.between(5, 40) * 100, world.pick(1, 2, 4))
    firm.countersign(second.approver, firm.office.approver)
    for route in (second, third):
        firm.add_sweep(route.account, firm.at_sister.account, firm.weekday(14, 38), world.between(2_000, 9_000))
        firm.delegation(route.approver, first.approver, firm.weekday(1, 38))
        firm.delegation(
            first.approver, route.approver, firm.weekday(1, 18) if route is second else firm.weekday(28, 60)
        )
    past = firm.weekday(-30, -4)
    firm.add(
        Transfer(from_id=firm.spare_account.id, to_id=second.account.id, amount=world.between(2, 9) * 1_000, day=past)
    )
    firm.add(LimitWaiver(account_id=third.account.id, day=past, extra=world.between(2, 9) * 1_000))


def _plant_payables(firm: Firm, routes: Sequence[Route]) -> None:
    world = firm.world
    factor = firm.vendor()
    master = firm.blanket(factor)
    master.value = master.drawn = 300_000
    for route in routes:
        vendor, other = firm.vendor(), firm.vendor(factor_id=world.pick(factor.id, None))
        blanket = firm.blanket(vendor, part_of_id=world.pick(master.id, None))
        blanket.rebate_target = blanket.drawn + world.between(5, 15) * 100
        firm.order(route, firm.weekday(1, 20), world.between(1_500, 19_500), vendor, blanket_id=blanket.id)
        firm.order(route, firm.weekday(8, 50), world.between(900, 5_000), other, received=world.pick(0, 0, 400))
        rebate = world.between(900, 2_500)
        firm.receipt(
            firm.office.account, firm.weekday(25, 38), rebate, "Rebate", vendor_id=vendor.id, blanket_id=blanket.id
        )
        firm.receipt(firm.at_sister.account, firm.weekday(1, 50), world.between(500, 6_000), "Customer payment")
        for supplier, blanket_id in ((vendor, blanket.id), (other, None)):
            coded = world.pick(*routes).paid_from(route.account)
            weeks = world.pick(1, 2, 2, 3, 4)
            amount = world.between(600, 7_000 if weeks == 1 else 19_500)
            firm.contract(coded, firm.weekday(1, 12), amount, supplier, every_weeks=weeks, blanket_id=blanket_id)
            firm.debit(
                coded, firm.weekday(1, 38), world.between(400, 19_500), supplier, every_weeks=world.pick(2, 3, 13)
            )
            firm.bill(route, firm.weekday(-30, -4), world.between(200, 6_000), supplier)
            pay_on = firm.weekday(1, 55)
            bill = firm.bill(
                route, pay_on, world.between(2_000, 19_500), supplier, due_on=max(pay_on, firm.weekday(1, 55))
            )
        bill.discount, bill.discount_until = bill.amount // 50, firm.weekday(1, 10)
        firm.add(
            CreditNote(vendor_id=other.id, amount=world.between(200, 2_500), kept_for_id=world.pick(bill.id, None))
        )


def _plant_people(firm: Firm, routes: Sequence[Route]) -> None:
    world = firm.world
    payee = firm.vendor()
    for route, benefit in zip(routes, ("health", "dental", "childcare"), strict=True):
        company = firm.sister if route.centre.company_id == firm.sister.id else firm.company
        group = firm.pay_group(route.account)
        staff = [firm.employee(company, cost_centre_id=route.centre.id, pay_group_id=group.id) for _ in range(6)]
        *settled, leaver, starter = staff
        settled[0].weekly_hours = world.pick(24, 32, 36)
        leaver.leaves_on, leaver.holiday_hours = firm.weekday(10, 70), 0
        starter.starts_on, starter.holiday_hours = firm.weekday(7, 38), 0
        scheme = firm.scheme(
            benefit, company, 0, places=world.between(6, 7), min_members=4, min_hours=world.pick(16, 20)
        )
        scheme.automatic_group_id = world.pick(group.id, None)
        firm.charge_premium(scheme, route, world.between(4, 18) * 5)
        for employee in staff:
            firm.enrol(employee, scheme, starter.starts_on if employee is starter else None)
        card = firm.card(settled[0], route.account, company)
        firm.subscription(card, route.centre, firm.weekday(1, 90), world.between(9_000, 19_500), every_weeks=52)
        for employee in settled[1:]:
            kind = world.pick("court_order", "dues", "savings")
            firm.deduction(employee, kind, world.between(4, 30) * 10, world.between(1, 3), payee)
            coded = world.pick(*routes)
            firm.claim(coded, firm.weekday(-10, 30), world.between(40, 900), employee)
            firm.pay_item(coded, firm.weekday(1, 12), world.between(80, 900), employee, "allowance", every_weeks=2)
            firm.subscription(
                card, coded.centre, firm.weekday(1, 25), world.between(60, 3_000), world.pick(1, 2, 4, 52)
            )
        firm.advance(
            settled[1], firm.office.account, firm.weekday(-60, 38), world.between(2, 7) * 100, world.between(3, 8)
        )
