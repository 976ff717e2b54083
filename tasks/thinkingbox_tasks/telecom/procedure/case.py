"""One request: what has been read of the line and of the phone, and the steps that several rules share."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, ParamSpec, TypeVar

from thinkingbox import Desk, Tool
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_sandboxes.telecom.tables import (
    Addon,
    Area,
    ChargeReason,
    CreditReason,
    Customer,
    Line,
    Role,
    TicketResolution,
)
from thinkingbox_sandboxes.telecom.terms import TelecomTerms
from thinkingbox_sandboxes.telecom.tools.accounts import AccountFile, LineFile, get_line
from thinkingbox_sandboxes.telecom.tools.money import add_charge, buy_addon, issue_credit
from thinkingbox_sandboxes.telecom.tools.network import Coverage, check_coverage
from thinkingbox_tasks.shared.calls import write_once

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Case:
    desk: Desk
    terms: TelecomTerms
    account: AccountFile
    customer: Customer
    line_id: str
    request: str
    blocked_as: TicketResolution | None = None
    """The resolution to record if a cause was found that cannot be cleared."""
    changes: int = 0
    """How many changes have been made so far, on either side."""
    _seen: dict[str, Any] = field(default_factory=dict)
    _file: LineFile | None = None

    def look(self, tool: Tool[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Have the customer read or try something. The answer is reused until the next change."""
        if tool.name not in self._seen:
            self._seen[tool.name] = self.desk.call(tool, *args, **kwargs)
        seen: T = self._seen[tool.name]
        return seen

    def have_user(self, tool: Tool[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Have the customer change something on the phone."""
        self._seen.clear()
        self.changes += 1
        return self.desk.call(tool, *args, **kwargs)

    def write(self, tool: Tool[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Change something on the carrier's side, which the phone may show too."""
        self._file = None
        return self.have_user(tool, *args, **kwargs)

    @property
    def file(self) -> LineFile:
        if self._file is None:
            self._file = self.desk.call(get_line, self.line_id)
        return self._file

    @property
    def line(self) -> Line:
        return self.file.line

    @cached_property
    def coverage(self) -> Coverage:
        return self.desk.call(check_coverage, self.desk.ask("place"))[0]

    @property
    def area(self) -> Area:
        return self.coverage.area

    @property
    def abroad(self) -> bool:
        return self.area.zone != "home"

    @property
    def days_left(self) -> int:
        return (self.line.renews_on - self.desk.today).days

    def days_since(self, day: date) -> int:
        return (self.desk.today - day).days

    def pro_rata(self, monthly_cents: int, days: int) -> int:
        cents, remainder = divmod(monthly_cents * days, self.terms.month_days)
        return self.desk.value("GEN-11", rounded_down=cents, rounded_up=cents + 1 if remainder else cents)

    def approved(self, *roles: Role) -> bool:
        """Return whether the customer is the holder or has one of these roles. If not, ask the holder to approve."""
        if self.account.people == [self.customer] or self.desk.rule("AUT-1", self.customer.role in ("holder", *roles)):
            return True
        if self.blocked_as != "awaiting_approval":
            holder = next(person for person in self.account.people if person.role == "holder")
            self.desk.call(send_notice, holder.id, "approval_request")
        self.blocked_as = "awaiting_approval"
        return False

    def approved_to_spend(self, cents: int) -> bool:
        return self.approved("manager") if cents <= self.terms.manager_limit else self.approved()

    def consents(self, cents: int, limit: str = "budget") -> bool:
        """Return whether a price is within the customer's stated limit. If not, the request ends as declined."""
        if self.desk.rule("AUT-2", cents <= self.desk.ask(limit)):
            return True
        self.blocked_as = "declined"
        return False

    def refer(self, team: str, subject_id: str) -> None:
        self.desk.call(refer_to_team, team, subject_id)
        self.blocked_as = "referred"

    def buy(self, addon: Addon) -> None:
        write_once(
            self.desk,
            "GEN-6",
            lambda: self.write(buy_addon, self.line_id, addon.id),
            lambda: [row for row in self.file.purchases if row.starts_on == self.desk.today],
        )
        self.desk.state("GEN-3", f"I have added the {addon.name} for", cents=addon.price_cents)

    def charge(self, reason: ChargeReason, cents: int) -> None:
        write_once(
            self.desk,
            "GEN-6",
            lambda: self.write(add_charge, self.line_id, reason, cents),
            lambda: [row for row in self.file.charges if (row.reason, row.made_on) == (reason, self.desk.today)],
        )
        self.desk.state("GEN-3", f"The {reason.replace('_', ' ')} charge is", cents=cents)

    def credit(self, reason: CreditReason, cents: int) -> None:
        write_once(
            self.desk,
            "GEN-6",
            lambda: self.write(issue_credit, self.line_id, reason, cents),
            lambda: [row for row in self.file.credits if (row.reason, row.made_on) == (reason, self.desk.today)],
        )
        self.desk.state("GEN-3", f"Your {reason.replace('_', ' ')} credit is", cents=cents)
