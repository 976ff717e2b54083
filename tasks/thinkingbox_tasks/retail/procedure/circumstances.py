"""The arrangements and bulletins that override the handbook. Each list is read once in a conversation."""

from datetime import date
from functools import cached_property

from thinkingbox import Desk
from thinkingbox_sandboxes.retail.tables import Arrangement, ArrangementKind, Bulletin, Tier, Topic
from thinkingbox_sandboxes.retail.tools.accounts import get_customer
from thinkingbox_sandboxes.retail.tools.circumstances import list_arrangements, list_bulletins
from thinkingbox_tasks.shared.calls import all_pages

_RULES: dict[ArrangementKind | Topic, str] = {
    "household": "ACC-2",
    "trade": "ACC-3",
    "assisted": "ACC-4",
    "dispute": "ACC-5",
    "return_window": "BUL-3",
    "restocking": "BUL-4",
    "carrier_delay": "BUL-5",
    "warranty": "BUL-6",
    "points": "BUL-7",
    "price_match": "BUL-8",
    "crews": "BUL-9",
}


class Circumstances:
    def __init__(self, desk: Desk, customer_id: str) -> None:
        self._desk = desk
        self._customer_id = customer_id
        self._decided: dict[tuple[str, str, bool], bool] = {}

    @cached_property
    def _arrangements(self) -> list[Arrangement]:
        return self._desk.call(list_arrangements, self._customer_id)

    @cached_property
    def _bulletins(self) -> list[Bulletin]:
        return list(all_pages(lambda page: self._desk.call(list_bulletins, page=page)))

    def arrangement(self, kind: ArrangementKind, day: date, order_id: str | None = None) -> Arrangement | None:
        """Return the customer's arrangement of this kind that is in force on `day`, if any."""
        for held in self._arrangements:
            if (
                (held.kind, held.order_id) == (kind, order_id)
                and self.rule_once("ACC-1", held.id, held.starts_on <= day <= (held.ends_on or day))
                and self.rule_once(_RULES[kind], held.id, True)
            ):
                return held
        return None

    def has(self, kind: ArrangementKind) -> bool:
        return any(held.kind == kind for held in self._arrangements)

    @property
    def assisted(self) -> bool:
        return self.arrangement("assisted", self._desk.today) is not None

    @property
    def household(self) -> list[str]:
        """The accounts whose history counts toward a limit, the customer's own first."""
        link = self.arrangement("household", self._desk.today)
        if link and link.partner_id:
            return [self._customer_id, link.partner_id]
        return [self._customer_id]

    @cached_property
    def shared_tiers(self) -> list[Tier]:
        """The tiers of the other accounts in the household."""
        return [self._desk.call(get_customer, partner).customer.tier for partner in self.household[1:]]

    def bulletin(self, topic: Topic, scope: str | None, day: date) -> Bulletin | None:
        """Return the bulletin on this topic and scope that applies on `day`, if any."""
        replaced = {bulletin.replaces_id for bulletin in self._bulletins}
        for bulletin in reversed(self._bulletins):
            if (bulletin.topic, bulletin.scope) != (topic, scope) or not (bulletin.first_day and bulletin.last_day):
                continue
            # Nobody misreads a period that is far off, so that is no decision.
            outside = max((bulletin.first_day - day).days, (day - bulletin.last_day).days)
            if (
                outside <= 2
                and self.rule_once("BUL-1", bulletin.id, outside <= 0)
                and not (bulletin.id in replaced and self.rule_once("BUL-2", bulletin.id, True))
                and self.rule_once(_RULES[topic], bulletin.id, True)
            ):
                return bulletin
        return None

    def parameter(self, topic: Topic, scope: str | None, day: date, usual: int) -> int:
        """Return the value that a bulletin sets, or `usual` if none applies."""
        bulletin = self.bulletin(topic, scope, day)
        return usual if bulletin is None or bulletin.figure is None else bulletin.figure

    def rule_once(self, rule: str, row_id: str, test: bool) -> bool:
        """Decide a rule once for each record, since an agent that misreads a record does so every time."""
        key = (rule, row_id, test)
        if key not in self._decided:
            self._decided[key] = self._desk.rule(rule, test)
        return self._decided[key]
