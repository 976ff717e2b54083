"""The Premiums section: rating a vehicle, and the one net entry that a request's changes come to."""

from datetime import date

from thinkingbox_sandboxes.insurance.tables import Level, Model, Use
from thinkingbox_sandboxes.insurance.tools.rating import add_discount, end_discount
from thinkingbox_tasks.insurance.dates import YEAR_DAYS
from thinkingbox_tasks.insurance.procedure.case import ON_ROAD, Case, cover_on


def yearly_premium(case: Case, model: Model, use: Use, level: Level, deductible: int, starts_on: date) -> int:
    terms = case.terms
    if level == "stored":
        return case.share(model.damage_rate_cents, terms.stored_percent)
    loading = {"pleasure": 100, "commute": terms.commute_percent, "business": terms.business_percent}[use]
    cents = case.share(model.liability_rate_cents, case.value("PRM-1", by_use=loading, as_listed=100))
    if level == "full":
        factor = {terms.deductible_low: terms.low_percent, terms.deductible_high: terms.high_percent}.get(
            deductible, 100
        )
        cents += case.share(model.damage_rate_cents, case.value("PRM-1", by_deductible=factor, as_listed=100))
    surcharge = case.bulletin("rate_surcharge", starts_on)
    return cents + (surcharge.amount_cents or 0 if surcharge else 0)


class Changes:
    """The premium changes of one request."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._net = self._more_on_road = 0

    def add(self, yearly_difference: int, starts_on: date, *, on_road: int = 0) -> None:
        case = self.case
        days = case.value(
            "PRM-2", from_the_change=(case.policy.ends_on - starts_on).days, from_today=-case.age(case.policy.ends_on)
        )
        self._net += case.share(yearly_difference, days, YEAR_DAYS)
        self._more_on_road += on_road
        case.granted = True

    def net(self) -> int:
        """What they come to, once the multi-car discount has followed them. Call it once."""
        if self._more_on_road:
            self._recount()
        return self._net

    def post(self, *, free: bool = False) -> None:
        case, terms, net = self.case, self.case.terms, self.net()
        if net > 0 and case.under("trade"):
            net -= case.value("SPC-3", reduced=case.share(net, terms.trade_percent), usual=0)
        if not net or not case.rule("PRM-3", abs(net) >= terms.small_premium):
            return
        fee = not free and case.rule("PRM-4", len(case.standing(case.ledger(), "policy_change")) >= terms.free_changes)
        if net > 0:
            case.charge("policy_change", net)
        else:
            case.credit("policy_change", -net)
        if fee:
            case.fee("change_fee", terms.change_fee)

    def _recount(self) -> None:
        case, terms = self.case, self.case.terms
        count = sum(cover_on(car).level in ON_ROAD for car in case.vehicles) + self._more_on_road
        held = next((one for one in case.file.discounts if one.kind == "multi_car" and one.active), None)
        due = case.rule("PRM-5", count >= terms.multi_car_from)
        if due and not held:
            case.desk.call(add_discount, case.policy.id, "multi_car", terms.multi_car_discount)
            self.add(-terms.multi_car_discount, case.today)
        elif held and not due:
            case.desk.call(end_discount, held.id)
            self.add(held.yearly_cents, case.today)
