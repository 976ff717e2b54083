"""The tables of the software company. Each docstring is shown to the agent. Money is in whole dollars."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, Protocol, TypeVar

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import Db, Table
from thinkingbox.live import FreeLines, LiveTable

Feature = Literal["audit log", "bulk export", "data sync", "webhooks"]
Row = TypeVar("Row", bound=Table)


class Record(LiveTable, registry=registry()):
    history: FreeLines = []


class Budget(Record, table=True):
    """Cost centres. What is charged to one from now to the end of the month must fit in dollars plus extra."""

    prefix = "BUD"
    listed = ("name", "dollars")

    name: str
    dollars: int
    extra: int = 0


class Pool(Record, table=True):
    """Licences that we buy. A seat is taken by each active person in a group that has the pool, and by each seat of a
    subscription whose plan has it. A seat of an add-on also takes one of its base_id. in_use is today's count of people
    and subscriptions. Each seat that the desk buys is charged to any budget, at seat_price.
    """

    prefix = "LIC"
    listed = ("product", "seats", "in_use")

    product: str
    seats: int
    bought: int = 0
    base_id: str | None = None
    budget_id: str | None = None
    seat_price: int = 0

    def computed(self, db: Db) -> dict[str, int]:
        return {"in_use": sum(seats for _, seats in seat_holders(db.find, self, db.today))}


class Group(Record, table=True):
    """Teams and access groups. The members of a group that belongs to another are members of both."""

    prefix = "GRP"
    listed = ("name", "kind", "pool_id")

    name: str
    kind: Literal["team", "access"]
    pool_id: str | None = None
    budget_id: str | None = None
    quota_id: str | None = None


class Person(Record, table=True):
    """Staff, each a member of their team. A rep takes at most leads_a_day, and renewals_a_week from Monday to Sunday.
    discount_left is what they may still give on renewals this month, and a discount also comes out of their manager's.
    A person has 8 hours a day for all the duty_hours that fall to them. A rep's fall to the rep's engineer.
    """

    prefix = "PER"
    listed = ("name", "team_id", "status")

    name: str
    team_id: str = Field(foreign_key="group.id")
    status: Literal["starting", "active", "disabled"] = "active"
    languages: list[str] = ["English"]
    leads_a_day: int = 0
    renewals_a_week: int = 0
    discount_left: int = 0
    manager_id: str | None = None
    engineer_id: str | None = None


class ServiceAccount(Record, table=True):
    """Logins for machines. One is a member of its owner's team, and works while its owner is active."""

    prefix = "SVA"
    listed = ("name", "owner_id")

    name: str
    owner_id: str = Field(foreign_key="person.id")


class Membership(Record, table=True):
    """A person, service account or group belongs to a group from first_day to any last_day."""

    prefix = "MEM"
    listed = ("member_id", "group_id", "first_day", "last_day")
    sorted_by = "first_day"

    member_id: str
    group_id: str = Field(foreign_key="group.id")
    first_day: date
    last_day: date | None = None


class HrEvent(Record, table=True):
    """The feed from HR. On effective_on the directory sync sets the person's team to team_id, and activates a hire."""

    prefix = "HRE"
    listed = ("person_id", "kind", "effective_on")
    sorted_by = "effective_on"

    person_id: str = Field(foreign_key="person.id")
    kind: Literal["hire", "transfer", "promotion"]
    team_id: str = Field(foreign_key="group.id")
    effective_on: date


class Absence(Record, table=True):
    """Leave. The person's approvals, leads, renewals and duty_hours go to their cover, who must be active and at work."""

    prefix = "ABS"
    listed = ("person_id", "first_day", "last_day")
    sorted_by = "first_day"

    person_id: str = Field(foreign_key="person.id")
    first_day: date
    last_day: date
    cover_id: str | None = None


class Quota(Record, table=True):
    """API limits: calls plus extra, for each day or for the calendar month. used counts this period so far. A call also
    counts against the quota's parent.
    """

    prefix = "QTA"
    listed = ("name", "period", "calls", "used")

    name: str
    period: Literal["day", "month"]
    calls: int
    used: int = 0
    extra: int = 0
    parent_id: str | None = None


class Secret(Record, table=True):
    """Keys and tokens. One works while any owner is active, and its calls count against its quota, or else that of its
    owner's team. The version before the latest works through old_until. A secret that is issued from another is rotated
    with it.
    """

    prefix = "SEC"
    listed = ("name", "system", "version")

    name: str
    system: str
    version: int
    rotated_on: date
    old_until: date | None = None
    owner_id: str | None = None
    quota_id: str | None = None
    issued_from_id: str | None = None


class Network(Record, table=True):
    """Networks. Each takes changes_a_day, counting the changes, redeploys and certificate renewals on its servers."""

    prefix = "NET"
    listed = ("name", "changes_a_day")

    name: str
    changes_a_day: int


class Freeze(Record, table=True):
    """Days on which a network takes no changes."""

    prefix = "FRZ"
    listed = ("network_id", "first_day", "last_day")
    sorted_by = "first_day"

    network_id: str = Field(foreign_key="network.id")
    first_day: date
    last_day: date


class Volume(Record, table=True):
    """Storage. What services, jobs and changes write goes to the volume of their server. All that is written to a volume
    is also written to its mirror, and kept as long.
    """

    prefix = "VOL"
    listed = ("name", "size_gb", "used_gb")

    name: str
    size_gb: int
    used_gb: int
    added_gb: int = 0
    mirror_id: str | None = None


class Server(Record, table=True):
    """Machines, each off from any retires_on. A service holds its cores all day, and a job or change for its hour. The
    cores in use on a virtual server are also in use on its host. The duty_hours of a server's maintenance and redeploys
    fall to its admin.
    """

    prefix = "SRV"
    listed = ("name", "network_id", "cores")

    name: str
    network_id: str = Field(foreign_key="network.id")
    volume_id: str = Field(foreign_key="volume.id")
    cores: int
    retires_on: date | None = None
    host_id: str | None = None
    admin_id: str | None = None
    budget_id: str | None = None


class Recurring(Record):
    """The columns of what happens on next_on and then every_days."""

    next_on: date
    every_days: int


class Maintenance(Recurring, table=True):
    """A server is off for the day on next_on and then every_days, and its services need their standby servers."""

    prefix = "MNT"
    listed = ("server_id", "next_on", "every_days")
    sorted_by = "next_on"

    server_id: str = Field(foreign_key="server.id")
    due_by: date
    duty_hours: int = 0


class Service(Record, table=True):
    """Software that runs from starts_on. It keeps its secret_version until a redeploy loads the latest. On redeploy_on a
    second copy runs beside it, makes warmup_calls with its secret, and sends warmup_requests to its backend. It takes
    requests_a_day plus extra, and passes each request on to its backend. cost_a_day is charged to its server's budget.
    """

    prefix = "SVC"
    listed = ("name", "server_id", "cores")

    name: str
    server_id: str = Field(foreign_key="server.id")
    standby_id: str | None = None
    cores: int
    gb_a_day: int
    starts_on: date
    secret_id: str | None = None
    secret_version: int | None = None
    warmup_calls: int = 0
    redeploy_on: date | None = None
    duty_hours: int = 0
    backend_id: str | None = None
    warmup_requests: int = 0
    requests_a_day: int = 100_000
    extra: int = 0
    cost_a_day: int = 0


class Work(Record):
    """The columns that jobs and changes have in common."""

    name: str
    server_id: str = Field(foreign_key="server.id")
    hour: int
    due_by: date
    cores: int
    run_as_id: str
    group_id: str | None = None
    secret_id: str | None = None
    pinned_version: int | None = None
    calls: int = 0
    writes_gb: int = 0
    keep_days: int = 1
    after_id: str | None = None
    service_id: str | None = None
    requests: int = 0
    pool_id: str | None = None
    seats: int = 0
    cost: int = 0


class Job(Work, Recurring, table=True):
    """Scheduled work, on next_on and then every_days. It runs as a person or service account, which must be in any
    group_id, with the latest version of its secret unless pinned. What it writes stays for keep_days. A job named in
    after_id must run earlier on the same day. Each run sends requests to its service, borrows seats from its pool for
    the day, and charges its cost to the budget of its login's team.
    """

    prefix = "JOB"
    listed = ("name", "server_id", "next_on", "every_days", "hour")
    sorted_by = "next_on"


class Change(Work, table=True):
    """One-off work, which runs as a job does. Its approver signs it off on the day, must be in any group_id, and takes
    two changes a day at most. Nobody approves what runs as them, or as a service account of theirs. Its duty_hours fall to
    the approver.
    """

    prefix = "CHG"
    listed = ("name", "server_id", "day", "hour")
    sorted_by = "day"

    day: date
    approver_id: str = Field(foreign_key="person.id")
    duty_hours: int = 0


class DnsRecord(Record, table=True):
    """Host names. Each points at a server or at another name, and must lead to a server that is not retired."""

    prefix = "DNS"
    listed = ("name", "target_id")

    name: str
    target_id: str


class Certificate(Record, table=True):
    """TLS certificates. One is renewed on renews_on, on the server that its name leads to."""

    prefix = "CRT"
    listed = ("record_id", "renews_on", "expires_on")
    sorted_by = "renews_on"

    record_id: str
    renews_on: date
    expires_on: date


class Territory(Record, table=True):
    """Sales territories. One with no rep is served by its parent's."""

    prefix = "TER"
    listed = ("name", "rep_id")

    name: str
    rep_id: str | None = None
    parent_id: str | None = None


class Campaign(Recurring, table=True):
    """Each brings leads on next_on and then every_days. They go to its rep, or else its territory's, who must speak its
    language. Each time, that rep has its duty_hours, its cost is charged to the budget of the rep's team, and it sends
    requests to its service.
    """

    prefix = "CMP"
    listed = ("name", "territory_id", "next_on", "leads")
    sorted_by = "next_on"

    name: str
    territory_id: str = Field(foreign_key="territory.id")
    leads: int
    language: str = "English"
    rep_id: str | None = None
    duty_hours: int = 0
    cost: int = 0
    service_id: str | None = None
    requests: int = 0


class Wallet(Record, table=True):
    """Customers' prepaid credit, in dollars. A charge fails if it would pass the balance plus the overdraft. After a
    charge that leaves less than refill_below, it gets refill_dollars, which are charged to the wallet refill_from_id.
    """

    prefix = "WAL"
    listed = ("name", "balance")

    name: str
    balance: int
    overdraft: int = 0
    refill_from_id: str | None = None
    refill_below: int = 0
    refill_dollars: int = 0


class Account(Record, table=True):
    """CRM accounts. One with no owner or quota has its parent's, and with no owner at all its territory's rep. What it
    pays for is charged to its wallet, or invoiced if it has none.
    """

    prefix = "ACC"
    listed = ("name", "territory_id", "owner_id", "status")

    name: str
    territory_id: str = Field(foreign_key="territory.id")
    owner_id: str | None = None
    parent_id: str | None = None
    wallet_id: str | None = None
    quota_id: str | None = None
    opted_out: bool = False
    status: Literal["active", "merged"] = "active"
    merged_into_id: str | None = None


class Plan(Record, table=True):
    """What we sell: a monthly price for each seat, and a rate for each 1,000 calls, in dollars."""

    prefix = "PLN"
    listed = ("name", "seat_price", "rate")

    name: str
    seat_price: int
    rate: int
    features: list[str] = []
    pool_id: str | None = None
    service_id: str | None = None
    volume_id: str | None = None


class Agreement(Record, table=True):
    """Volume discounts, paid as a yearly rebate. One lapses if its subscriptions that are on plan_ids have fewer than
    min_seats together.
    """

    prefix = "AGR"
    listed = ("name", "percent", "min_seats")

    name: str
    percent: int
    min_seats: int
    plan_ids: list[str] = []


class Subscription(Record, table=True):
    """Subscriptions, live from starts_on. The payer is charged for the month's seats on bills_on. On renews_on the
    account's owner handles the renewal, has its duty_hours, and gives renewal_discount dollars.
    """

    prefix = "SUB"
    listed = ("account_id", "plan_id", "seats", "renews_on")

    account_id: str = Field(foreign_key="account.id")
    payer_id: str = Field(foreign_key="account.id")
    plan_id: str = Field(foreign_key="plan.id")
    seats: int
    starts_on: date
    bills_on: date
    renews_on: date
    renewal_discount: int = 0
    duty_hours: int = 0
    added_features: list[str] = []
    agreement_id: str | None = None


class Amendment(Record, table=True):
    """Order forms. On effective_on a signed one sets its subscription's plan and seats."""

    prefix = "AMD"
    listed = ("subscription_id", "effective_on", "status")
    sorted_by = "effective_on"

    subscription_id: str = Field(foreign_key="subscription.id")
    plan_id: str = Field(foreign_key="plan.id")
    seats: int
    effective_on: date
    status: Literal["draft", "signed"] = "signed"


class Workload(Recurring, table=True):
    """Customers' scheduled use of a feature, on next_on and then every_days. Its calls count against the account's quota,
    and are charged to the payer that day. Each is also a request to the plan's service. What it writes stays on the plan's
    volume.
    """

    prefix = "WKL"
    listed = ("subscription_id", "feature", "next_on", "calls")
    sorted_by = "next_on"

    subscription_id: str = Field(foreign_key="subscription.id")
    feature: Feature
    calls: int
    writes_gb: int = 0


class Invoice(Record, table=True):
    """Past invoices, with what was paid on each."""

    prefix = "INV"
    listed = ("account_id", "issued_on", "total", "paid")
    sorted_by = "-issued_on"

    account_id: str = Field(foreign_key="account.id")
    issued_on: date
    total: int
    paid: int
    refunded: int = 0


class Find(Protocol):
    """A way to find rows by a column, in the database or in the simulation."""

    def __call__(self, table: type[Row], /, **equal: Any) -> Sequence[Row]: ...


def ids_within(find: Find, group_id: str, day: date) -> list[str]:
    """Return a group's id, and those of all that belongs to it by memberships on a day, at any depth."""
    ids = [group_id]
    for each in ids:
        if each.startswith(Group.prefix):
            for membership in find(Membership, group_id=each):
                if membership.first_day <= day <= (membership.last_day or day) and membership.member_id not in ids:
                    ids.append(membership.member_id)
    return ids


def seat_holders(find: Find, pool: Pool, day: date) -> list[tuple[Table, int]]:
    """Return the people and subscriptions that hold seats of a pool on a day, each with its number of seats."""
    people: dict[str, Person] = {}
    for group in find(Group, pool_id=pool.id):
        for member_id in ids_within(find, group.id, day):
            is_group = member_id.startswith(Group.prefix)
            for person in find(Person, team_id=member_id) if is_group else find(Person, id=member_id):
                people[person.id] = person
    holders: list[tuple[Table, int]] = [(person, 1) for person in people.values() if person.status == "active"]
    for plan in find(Plan, pool_id=pool.id):
        holders += [(each, each.seats) for each in find(Subscription, plan_id=plan.id) if each.starts_on <= day]
    for add_on in find(Pool, base_id=pool.id):
        holders += seat_holders(find, add_on, day)
    return holders
