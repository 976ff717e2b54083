"""An employee moves to a sister company, with a new cost centre, payroll and health scheme."""

from thinkingbox import Step
from thinkingbox.live import Handling, call, hazard, search_records, where
from thinkingbox_sandboxes.payroll.tools.payables import change_card, update_payment
from thinkingbox_sandboxes.payroll.tools.people import move_enrolment, update_employee
from thinkingbox_tasks.payroll.firm import Route
from thinkingbox_tasks.payroll.forecast import Outlay
from thinkingbox_tasks.payroll.requests.common import FirmRequest, named
from thinkingbox_tasks.shared.live_requests import Live, harmless_care


class MoveCompany(FirmRequest):
    def __init__(self, world: Live) -> None:
        super().__init__(world)
        firm = self.firm
        self.employee = firm.employee(cost_centre_id=self.route.centre.id)
        self.target = firm.route(firm.sister)
        self.group = firm.pay_group(self.target.account, staff=2, company=firm.sister)
        firm.employee(cost_centre_id=self.target.centre.id, pay_group_id=self.group.id)
        old_scheme = firm.scheme("health", firm.company, 2)
        self.enrolment = firm.enrol(self.employee, old_scheme)
        self.scheme = firm.scheme("health", firm.sister, world.between(3, 5))
        self.pay = self.employee.gross_pay(self.group, self.group.next_on)
        firm.foresee(Outlay(self.group.days(firm.end), self.pay, self.target.account.id, self.target.centre.id))
        world.expect(
            "The employee moves.", self.employee, cost_centre_id=self.target.centre.id, pay_group_id=self.group.id
        )
        world.expect("Their health cover moves too.", self.enrolment, scheme_id=where(none_of=[old_scheme.id]))

    def message(self) -> str:
        news = self.world.pick("transfers to", "has been promoted into", "is joining")
        return (
            f"{named(self.employee)} {news} {named(self.firm.sister)} from today, on the same pay. Move them to "
            f"{named(self.target.centre)} and payroll {self.group.id}. The health scheme there is {self.scheme.id}."
        )

    def charged_route(self) -> Route:
        return self.target

    def steps(self) -> list[Step]:
        return [
            call(update_employee, self.employee.id, self.target.centre.id, self.group.id),
            call(move_enrolment, self.enrolment.id, self.scheme.id),
        ]

    def other_steps(self) -> list[Step]:
        return [call(update_employee, self.employee.id, pay_group_id=self.group.id), *reversed(self.steps())]


@hazard(MoveCompany, hint="List the employee's allowances, and see where each is coded.")
def allowance_left_behind(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm, centre = move.firm, move.target.centre
    route = move.route if real else firm.office
    item = firm.pay_item(
        route, firm.weekday(7, 10), world.between(8, 20) * 10, move.employee, "allowance", every_weeks=2
    )
    if real:
        firm.foresee_move(item, cost_centre_id=centre.id)
        world.expect("The allowance moves with its holder.", item, cost_centre_id=centre.id)
    return Handling(lead=item, careful=[call(update_payment, item.id, cost_centre_id=centre.id)])


@hazard(MoveCompany, hint="List all of the employee's enrolments, and see which company each scheme is for.")
def pension_tied_to_company(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm = move.firm
    scheme = firm.scheme("pension", firm.company, 2)
    enrolment = firm.enrol(move.employee, scheme)
    theirs = firm.scheme("pension", firm.sister, 2, places=6)
    if not real:
        scheme.company_id = None
        world.expect("People keep a scheme for which they qualify.", enrolment, scheme_id=scheme.id)
    return Handling(
        lead=scheme,
        look=[call(search_records, "scheme", [f"company_id={firm.sister.id}"])],
        careful=[call(move_enrolment, enrolment.id, theirs.id)],
    )


@hazard(MoveCompany, hint="See whether the employee holds a card, and what is charged to it.", held_out=True)
def card_stays_behind(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm = move.firm
    card = firm.card(move.employee if real else firm.employee(), firm.office.account)
    subscription = firm.subscription(
        card, firm.office.centre, firm.weekday(7, 18), world.between(90, 400), every_weeks=4
    )
    return harmless_care(card, call(change_card, subscription.id, firm.spare_card.id))


@hazard(MoveCompany, hint="List the new scheme's enrolments, including those that have not started.", lowest_level=2)
def last_place_promised(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm = move.firm
    waiting = firm.employee(firm.sister)
    enrolment = firm.enrol(waiting, move.scheme, firm.weekday(21, 35) if real else firm.weekday(56, 70))
    return move.scheme_full(enrolment, move.scheme)


@hazard(MoveCompany, hint="See which budget matches the grant, and add up what else it bears.", lowest_level=3)
def match_budget_drained(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm, grant = move.firm, move.target.budget
    match = firm.route(firm.sister)
    firm.make_grant(grant, match.budget, 40 if real else 20)
    grant.amount += world.between(100, 300) * 100
    firm.contract(match, firm.weekday(7, 11), world.between(3_000, 5_000))
    return move.short_of_budget(grant, match.budget, move.pay // 2, real)


@hazard(
    MoveCompany,
    hint="Work out what else leaves the new payroll's account on each pay day, card charges too.",
    lowest_level=3,
)
def pay_day_full(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm, account = move.firm, move.target.account
    day = world.pick(*move.group.days(firm.end)[1:])
    card = firm.card(firm.employee(firm.sister), account, firm.sister)
    firm.subscription(card, firm.at_sister.centre, day, move.pay + world.between(200, 900), every_weeks=52)
    return move.day_full(account, day, move.pay // 2, real)


@hazard(
    MoveCompany,
    hint="The new budget cannot spare the pay: another centre recharges its staff's pay to one of that budget's "
    "cost centres.",
    lowest_level=4,
    excludes=[match_budget_drained],
)
def wages_recharged_in(world: Live, move: MoveCompany, real: bool) -> Handling:
    near, budget = move.busy(), move.target.budget
    near.staff(near.recharging_to(budget, 60), 5)
    return move.short_of_budget(budget, budget, move.pay, real)


@hazard(
    MoveCompany,
    hint="The new payroll's account cannot spare the pay: it covers an account that covers another, which has a "
    "large fortnightly direct debit.",
    lowest_level=5,
)
def cover_two_deep(world: Live, move: MoveCompany, real: bool) -> Handling:
    near, account = move.busy(), move.target.account
    between = near.covered(account)
    between.balance = world.between(9_000, 12_000)
    near.covered_debit(between)
    return move.short_of_cash(account, account, move.pay, real)


@hazard(
    MoveCompany,
    hint="The budget of the new health scheme's cost centre cannot spare one more premium: it matches a grant that "
    "has a large contract.",
    lowest_level=5,
)
def premium_over_budget(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm, near = move.firm, move.busy()
    budget, premium = near.budget(), world.between(30, 40) * 5 if real else 60
    centre = firm.centre(budget)
    firm.charge_premium(move.scheme, firm.at_sister.coded_to(centre), premium)
    firm.foresee(Outlay(firm.mondays, premium, firm.at_sister.account.id, centre.id))
    granted = firm.at_sister.coded_to(near.matched_by(budget, 50))
    firm.contract(granted, firm.weekday(7, 11), near.large_amount())
    return move.short_of_budget(move.scheme, budget, 4 * premium, real)


@hazard(
    MoveCompany,
    hint="The new payroll joins a scheme automatically (automatic_group_id). That scheme's account cannot spare "
    "one more premium: it covers an account with a large payroll.",
    lowest_level=5,
    held_out=True,
)
def automatic_premium_needs_cash(world: Live, move: MoveCompany, real: bool) -> Handling:
    firm, near = move.firm, move.busy()
    account, premium = near.busy_account(), world.between(30, 40) * 5
    scheme = firm.scheme("childcare", firm.sister, 1, places=12, automatic_group_id=move.group.id)
    firm.charge_premium(scheme, firm.at_sister.paid_from(account), premium)
    firm.foresee(Outlay(firm.mondays, premium, account.id, firm.at_sister.centre.id))
    near.covered_payroll(account)
    return move.short_of_cash(account, account, 4 * premium, real)
