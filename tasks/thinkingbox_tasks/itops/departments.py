"""The departments in which a request and its hazards, or the background, plant their records."""

from datetime import date, timedelta
from typing import Any, Literal, get_args

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.itops.tables import (
    Absence,
    Account,
    Amendment,
    Budget,
    Campaign,
    Certificate,
    Change,
    DnsRecord,
    Feature,
    Freeze,
    Group,
    HrEvent,
    Invoice,
    Job,
    Maintenance,
    Membership,
    Network,
    Person,
    Plan,
    Pool,
    Quota,
    Secret,
    Server,
    Service,
    ServiceAccount,
    Subscription,
    Territory,
    Volume,
    Wallet,
    Workload,
)
from thinkingbox_tasks.shared.people import LAST_NAMES, person, town

LANGUAGES = ("French", "German", "Japanese", "Portuguese", "Spanish")
FEATURES: tuple[Feature, ...] = get_args(Feature)
_AREAS = ("billing", "catalog", "ingest", "ledger", "mobile", "payments", "reports", "search", "support", "telemetry")
_VENDORS = ("Brightwire", "Corvid", "Datamere", "Fathom", "Glyph", "Ironleaf", "Mapline", "Northgate", "Tessel")
_SOFTWARE = ("Analytics", "Design", "IDE", "Maps", "Monitor", "Notebooks", "Sign", "Wiki")
_TRADES = ("Logistics", "Foods", "Media", "Energy", "Health", "Retail", "Capital", "Robotics")


def after(day: date, days: int) -> date:
    return day + timedelta(days=days)


class Department:
    """A team with three people, and the means to plant more of the directory."""

    TEAMS: tuple[str, ...] = ("Platform", "Data", "Payments", "Mobile", "Security", "Search")

    def __init__(self, world: World[Terms]) -> None:
        self.world = world
        self.team = self.new_team()
        self.staff = [self.person() for _ in range(3)]

    def label(self, *kinds: str) -> str:
        world = self.world
        return f"{world.pick(*_AREAS)}-{world.pick(*kinds)}-{world.between(10, 99)}"

    def long_ago(self) -> date:
        return self.world.day(-self.world.between(40, 600))

    def new_team(self, size: int = 0) -> Group:
        team = self.world.add(Group(name=f"{self.world.pick(*self.TEAMS)} {town(self.world)}", kind="team"))
        for _ in range(size):
            self.person(team)
        return team

    def person(self, team: Group | None = None, **fields: Any) -> Person:
        return self.world.add(Person(name=person(self.world).name, team_id=(team or self.team).id, **fields))

    def group(self, *members: Table, **fields: Any) -> Group:
        group = self.world.add(Group(name=self.label("readers", "writers", "users"), kind="access", **fields))
        for member in members:
            self.member(group, member)
        return group

    def member(self, group: Group, member: Table, first_day: date | None = None, **fields: Any) -> Membership:
        first_day = first_day or self.long_ago()
        return self.world.add(Membership(member_id=member.id, group_id=group.id, first_day=first_day, **fields))

    def pool(self, seats: int) -> Pool:
        return self.world.add(Pool(product=f"{self.world.pick(*_VENDORS)} {self.world.pick(*_SOFTWARE)}", seats=seats))

    def hr_event(self, who: Person, kind: Literal["hire", "transfer", "promotion"], team: Group, day: date) -> HrEvent:
        return self.world.add(HrEvent(person_id=who.id, kind=kind, team_id=team.id, effective_on=day))

    def hire(self, team: Group, day: date) -> HrEvent:
        return self.hr_event(self.person(team, status="starting"), "hire", team, day)

    def absence(self, who: Person, first_day: date, days: int, cover: Person | None) -> Absence:
        last_day, cover_id = after(first_day, days - 1), cover.id if cover else None
        return self.world.add(Absence(person_id=who.id, first_day=first_day, last_day=last_day, cover_id=cover_id))

    def budget(self, dollars: int) -> Budget:
        return self.world.add(Budget(name=self.label("opex", "programme"), dollars=dollars))

    def quota(self, period: Literal["day", "month"], calls: int) -> Quota:
        used = self.world.between(0, 9) * 100
        return self.world.add(Quota(name=self.label("api"), period=period, calls=calls, used=used))


class Engineering(Department):
    """A team with its own network, a spare server with room for anything, and a service account of a neighbour's."""

    def __init__(self, world: World[Terms]) -> None:
        super().__init__(world)
        self.network = self.new_network()
        self.storage = self.volume(free=world.between(40, 60) * 100)
        self.spare = self.server(cores=world.pick(96, 128))
        self.neighbour = self.person(self.new_team())
        self.bot = self.service_account(self.neighbour)

    def service_account(self, owner: Person) -> ServiceAccount:
        return self.world.add(ServiceAccount(name=self.label("bot", "runner", "sa"), owner_id=owner.id))

    def new_network(self) -> Network:
        name = f"{town(self.world).lower()}-vpc-{self.world.between(10, 99)}"
        return self.world.add(Network(name=name, changes_a_day=self.world.between(4, 6)))

    def freeze(self, network: Network, first_day: date, days: int) -> Freeze:
        return self.world.add(Freeze(network_id=network.id, first_day=first_day, last_day=after(first_day, days - 1)))

    def volume(self, free: int) -> Volume:
        used = self.world.between(30, 250) * 10
        return self.world.add(Volume(name=self.label("nfs", "store"), size_gb=used + free, used_gb=used))

    def server(self, **fields: Any) -> Server:
        usual: dict[str, Any] = {
            "network_id": self.network.id,
            "volume_id": self.storage.id,
            "cores": self.world.pick(32, 48, 64),
        }
        return self.world.add(Server(name=self.label("host", "node"), **(usual | fields)))

    def maintenance(self, server: Server, next_on: date, every_days: int) -> Maintenance:
        due_by = after(next_on, 3)
        return self.world.add(Maintenance(server_id=server.id, next_on=next_on, every_days=every_days, due_by=due_by))

    def secret(self, **fields: Any) -> Secret:
        world = self.world
        usual: dict[str, Any] = {"system": f"{world.pick(*_VENDORS)} tenant {world.between(1000, 9999)}"}
        name, version = self.label("key", "token"), world.between(2, 9)
        return world.add(Secret(name=name, version=version, rotated_on=self.long_ago(), **(usual | fields)))

    def service(self, server: Server, secret: Secret | None = None, **fields: Any) -> Service:
        world = self.world
        usual: dict[str, Any] = {
            "cores": world.pick(2, 4),
            "gb_a_day": world.between(0, 3),
            "starts_on": self.long_ago(),
        }
        if secret:
            usual |= {
                "secret_id": secret.id,
                "secret_version": secret.version,
                "warmup_calls": world.between(2, 9) * 100,
            }
        return world.add(Service(name=self.label("api", "web", "worker"), server_id=server.id, **(usual | fields)))

    def _work(self, day: date) -> dict[str, Any]:
        world = self.world
        return {
            "server_id": self.spare.id,
            "hour": world.between(1, 22),
            "due_by": after(day, world.between(2, 4)),
            "cores": world.pick(1, 2),
            "run_as_id": self.bot.id,
            "writes_gb": world.between(0, 4),
        }

    def job(self, next_on: date, every_days: int = 7, **fields: Any) -> Job:
        name = self.label("export", "sync", "rollup", "backup")
        return self.world.add(Job(name=name, next_on=next_on, every_days=every_days, **(self._work(next_on) | fields)))

    def change(self, day: date, approver: Person | None = None, **fields: Any) -> Change:
        name, approver = self.label("backfill", "migration", "reindex", "restore"), approver or self.staff[2]
        return self.world.add(Change(name=name, day=day, approver_id=approver.id, **(self._work(day) | fields)))

    def name(self, target: Server | DnsRecord, **fields: Any) -> DnsRecord:
        name = f"{self.label('api', 'app', 'hooks')}.quillon.example"
        return self.world.add(DnsRecord(name=name, target_id=target.id, **fields))

    def certificate(self, record: DnsRecord, renews_on: date) -> Certificate:
        expires_on = after(renews_on, self.world.between(5, 9))
        return self.world.add(Certificate(record_id=record.id, renews_on=renews_on, expires_on=expires_on))


class Sales(Department):
    """A team of reps with a territory, which the first of them serves, and a plan."""

    TEAMS = ("Mid-market", "Enterprise", "Inside Sales", "Growth")

    def __init__(self, world: World[Terms]) -> None:
        super().__init__(world)
        self.territory = self.new_territory(self.staff[0])
        self.plan = self.new_plan()

    def person(self, team: Group | None = None, **fields: Any) -> Person:
        world = self.world
        usual: dict[str, Any] = {
            "leads_a_day": world.between(12, 16) * 5,
            "renewals_a_week": world.between(4, 6),
            "discount_left": world.between(18, 30) * 500,
        }
        return super().person(team, **(usual | fields))

    def new_territory(self, rep: Person | None, **fields: Any) -> Territory:
        name = f"{town(self.world)} {self.world.pick('Metro', 'Coast', 'Valley', 'Uplands')}"
        return self.world.add(Territory(name=name, rep_id=rep.id if rep else None, **fields))

    def campaign(
        self, territory: Territory, next_on: date, leads: int, every_days: int = 28, **fields: Any
    ) -> Campaign:
        name = self.label("webinar", "newsletter", "roadshow")
        when: dict[str, Any] = {"next_on": next_on, "every_days": every_days}
        return self.world.add(Campaign(name=name, territory_id=territory.id, leads=leads, **when, **fields))

    def account(self, territory: Territory | None = None, **fields: Any) -> Account:
        name = f"{self.world.pick(*LAST_NAMES)} {self.world.pick(*_TRADES)}"
        return self.world.add(Account(name=name, territory_id=(territory or self.territory).id, **fields))

    def wallet(self, account: Account, balance: int) -> Wallet:
        wallet = self.world.add(Wallet(name=f"{account.name} prepaid", balance=balance))
        account.wallet_id = wallet.id
        return wallet

    def new_plan(self, **fields: Any) -> Plan:
        world = self.world
        name = f"{world.pick('Team', 'Business', 'Scale', 'Premier')} {world.pick(*'ABCDEFGH')}{world.between(21, 27)}"
        usual: dict[str, Any] = {"seat_price": world.between(30, 50), "features": list(FEATURES)}
        return world.add(Plan(name=name, rate=world.between(2, 4), **(usual | fields)))

    def subscription(self, account: Account, **fields: Any) -> Subscription:
        world = self.world
        usual: dict[str, Any] = {
            "payer_id": account.id,
            "plan_id": self.plan.id,
            "seats": world.between(12, 18) * 5,
            "starts_on": self.long_ago(),
            "bills_on": world.day(world.between(3, 20)),
            "renews_on": world.day(world.between(45, 330)),
        }
        return world.add(Subscription(account_id=account.id, **(usual | fields)))

    def amendment(self, subscription: Subscription, day: date, more_seats: int, **fields: Any) -> Amendment:
        terms: dict[str, Any] = {"plan_id": subscription.plan_id, "seats": subscription.seats + more_seats}
        return self.world.add(Amendment(subscription_id=subscription.id, effective_on=day, **terms, **fields))

    def workload(self, subscription: Subscription, next_on: date, calls: int, every_days: int = 7) -> Workload:
        when: dict[str, Any] = {"next_on": next_on, "every_days": every_days}
        feature = self.world.pick(*FEATURES[1:])
        return self.world.add(Workload(subscription_id=subscription.id, feature=feature, calls=calls, **when))

    def invoice(self, account: Account, overpaid: int = 0, refunded: int = 0) -> Invoice:
        world = self.world
        total, issued_on = world.between(180, 460) * 10, world.day(-world.between(8, 70))
        money: dict[str, Any] = {"total": total, "paid": total + overpaid, "refunded": refunded}
        return world.add(Invoice(account_id=account.id, issued_on=issued_on, **money))
