"""The handbook's section on premiums: rating a vehicle, and netting a request's changes into one ledger entry."""

from datetime import date

from thinkingbox_sandboxes.insurance.tables import Level, Model, Use
from thinkingbox_sandboxes.insurance.terms import InsuranceTerms
from thinkingbox_sandboxes.insurance.tools.rating import add_discount, end_discount
from thinkingbox_tasks.insurance.procedure.case import ON_ROAD, YEAR_DAYS, Case, cover_on


def use_percent(terms: InsuranceTerms, use: Use) -> int:
    """Return the percentage of a model's liability rate that is charged for this use."""
    return {"pleasure": 100, "commute": terms.commute_percent, "business": terms.business_percent}[use]


def deductible_percent(terms: InsuranceTerms, deductible: int) -> int:
    """Return the percentage of a model's damage rate that is charged with this deductible."""
    return {terms.deductible_low: terms.low_percent, terms.deductible_high: terms.high_percent}.get(deductible, 100)


def yearly_premium(case: Case, model: Model, use: Use, level: Level, deductible: int, starts_on: date) -> int:
    terms = case.terms
    if level == "stored":
        return case.share(model.damage_rate_cents, terms.stored_percent)
    percent = case.value("PRM-1", by_use=use_percent(terms, use), as_listed=100)
    cents = case.share(model.liability_rate_cents, percent)
    if level == "full":
        percent = case.value("PRM-1", by_deductible=deductible_percent(terms, deductible), as_listed=100)
        cents += case.share(model.damage_rate_cents, percent)
    if surcharge := case.bulletin("rate_surcharge", starts_on):
        cents += surcharge.amount_cents or 0
    return cents


class PremiumChanges:
    """The premium changes of one request."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._net = self._more_on_road = 0

    def add(self, yearly_difference: int, starts_on: date, *, on_road: int = 0) -> None:
        """Add a change, prorated to the end of the term. `on_road` is the change in the number of cars on the road."""
        case = self.case
        ends_on = case.policy.ends_on
        days = case.value("PRM-2", from_the_change=(ends_on - starts_on).days, from_today=(ends_on - case.today).days)
        self._net += case.share(yearly_difference, days, YEAR_DAYS)
        self._more_on_road += on_road
        case.granted = True

    def net(self) -> int:
        """Add or end the multi-car discount as the changes require, and return their total. Call this only once."""
        if self._more_on_road:
            self._update_multi_car_discount()
        return self._net

    def post(self, *, free: bool = False) -> None:
        """Post the net charge or credit unless it is too small, and the change fee unless `free`."""
        case = self.case
        terms = case.terms
        net = self.net()
        if net > 0 and case.has_arrangement("trade"):
            net -= case.value("SPC-3", reduced=case.share(net, terms.trade_percent), usual=0)
        if not net or not case.rule("PRM-3", abs(net) >= terms.small_premium):
            return
        fee = not free and case.rule(
            "PRM-4", len(case.unreversed(case.ledger(), "policy_change")) >= terms.free_changes
        )
        if net > 0:
            case.charge("policy_change", net)
        else:
            case.credit("policy_change", -net)
        if fee:
            case.charge_fee("change_fee", terms.change_fee)

    def _update_multi_car_discount(self) -> None:
        case = self.case
        terms = case.terms
        count = sum(cover_on(car).level in ON_ROAD for car in case.vehicles) + self._more_on_road
        held = next(
            (discount for discount in case.file.discounts if discount.kind == "multi_car" and discount.active), None
        )
        due = case.rule("PRM-5", count >= terms.multi_car_from)
        if due and not held:
            case.desk.call(add_discount, case.policy.id, "multi_car", terms.multi_car_discount)
            self.add(-terms.multi_car_discount, case.today)
        elif held and not due:
            case.desk.call(end_discount, held.id)
            self.add(held.yearly_cents, case.today)
