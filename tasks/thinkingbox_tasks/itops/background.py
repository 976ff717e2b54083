"""The everyday business that all IT and revenue operations tasks share. Nothing in it goes wrong by itself."""

from collections.abc import Sequence

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.itops.simulation.ledger import occurrences
from thinkingbox_sandboxes.itops.tables import Account, Agreement, Change, Job, Person, Secret, Server, Service
from thinkingbox_tasks.itops.demand.base import HORIZON
from thinkingbox_tasks.itops.demand.money import SharedBudget, SharedWallet
from thinkingbox_tasks.itops.demand.people import SharedEngineer, SharedLicences, SharedManager
from thinkingbox_tasks.itops.demand.platform import SharedBackend, SharedHost, SharedMirror, SharedQuota
from thinkingbox_tasks.itops.departments import LANGUAGES, Engineering, Sales, after
from thinkingbox_tasks.itops.remarks import add_remarks
from thinkingbox_tasks.shared.clutter import add_histories

_DEPARTMENTS = 18
_SHARED_LIMITS_OF_EACH_KIND = 4
_STAFF = ("d.szabo", "k.ormsby", "l.quiroga", "n.chaudhry", "w.yardley")
_HISTORY: dict[type[Table], Sequence[str]] = {
    Person: ("Laptop replaced.", "Security training completed.", "New badge issued."),
    Server: ("Kernel patched.", "Monitoring agent updated.", "Rack label checked."),
    Service: ("Dashboard linked.", "Alert threshold tuned.", "Runbook reviewed."),
    Job: ("Log level lowered.", "Retry count set.", "Runbook reviewed."),
    Change: ("Rollback plan attached.", "Tested in staging."),
    Secret: ("Scanned for leaks.", "Description updated."),
    Account: ("Industry code set.", "Website updated.", "Quarterly review held."),
}


def dress(world: World[Terms]) -> None:
    add_remarks(world)
    add_histories(world, _STAFF, _HISTORY)


def populate(world: World[Terms]) -> None:
    for _ in range(_DEPARTMENTS):
        engineering = Engineering(world)
        _plant_directory(engineering)
        _plant_services(engineering)
        _plant_work(engineering)
        sales = Sales(world)
        _plant_leads(sales)
        _plant_customers(sales)
    for _ in range(_SHARED_LIMITS_OF_EACH_KIND):
        _plant_shared_limits(world)
    dress(world)


def _plant_shared_limits(world: World[Terms]) -> None:
    days = [world.day(world.between(15, 26)) for _ in range(5)]
    SharedBackend(world, days[0], spare=world.between(10, 60) * 1_000)
    SharedQuota(world, world.pick(days[1], None), spare=world.between(10, 60) * 1_000)
    SharedMirror(world, spare=world.between(3, 20) * 100)
    SharedHost(world, days[2], spare=world.between(4, 10) * 4)
    SharedLicences(world, days[3], spare=world.between(2, 20), seats=world.pick(100, 150, 200))
    SharedEngineer(world, days[4], spare=world.between(1, 4))
    SharedManager(world, spare=world.between(10, 50) * 100)
    SharedBudget(world, spare=world.between(10, 80) * 100)
    SharedWallet(world, spare=world.between(10, 80) * 100)


def _plant_directory(dept: Engineering) -> None:
    """Plant two teams, whose pools have just the seats that their hires and guests will take, or a few more."""
    world = dept.world
    for _ in range(2):
        team = dept.new_team(size=1)
        group = dept.group(team)
        for _ in range(2):
            dept.hire(team, world.day(world.between(2, 36)))
        mover = dept.person()
        dept.hr_event(mover, "transfer", team, world.day(world.between(2, 36)))
        dept.absence(mover, world.day(world.between(1, 28)), world.between(1, 5), world.pick(None, *dept.staff))
        for guest in dept.staff:
            first_day = world.day(world.pick(-1, 1) * world.between(2, 24))
            dept.member(group, guest, first_day, last_day=after(first_day, world.between(25, 45)))
        world.pick(group, group, team).pool_id = dept.pool(7 + world.between(0, 2)).id
    for each in dept.staff[:2]:
        dept.hr_event(each, "promotion", dept.team, world.day(world.between(2, 36)))


def _plant_services(dept: Engineering) -> None:
    world = dept.world
    days = world.random.sample(range(1, 24), 12)
    dept.network.changes_a_day = world.between(2, 4)
    dept.freeze(dept.network, world.day(world.between(25, 29)), world.between(2, 5))
    key = dept.secret(quota_id=dept.quota("day", world.between(2, 6) * 1_000).id)
    secrets = [key, dept.secret(issued_from_id=key.id, system=key.system)]
    volume = dept.volume(free=world.between(0, 9) * 10)
    servers = [dept.server(volume_id=volume.id, cores=24) for _ in range(3)]
    for number, server in enumerate(servers):
        dept.maintenance(server, world.day(number + 1 + 7 * world.between(0, 1)), world.pick(7, 14, 28))
        for standby in (servers[number - 1], dept.spare):
            service = dept.service(server, world.pick(*secrets), standby_id=standby.id)
            volume.size_gb += HORIZON * service.gb_a_day
            if world.between(1, 5) == 1:
                service.starts_on = world.day(world.between(3, 25))
            elif world.pick(True, False):
                service.redeploy_on = world.day(days.pop())
        record = dept.name(server)
        for each in (record, dept.name(record)):
            dept.certificate(each, world.day(days.pop()))


def _plant_work(dept: Engineering) -> None:
    world = dept.world
    group = dept.group(dept.team, dept.bot)
    quota = dept.quota(world.pick("day", "month"), world.between(2, 5) * 1_000)
    shared = dept.secret(quota_id=quota.id)
    secrets = [shared, dept.secret(quota_id=quota.id, system=shared.system, owner_id=dept.staff[0].id)]
    logins = [dept.bot, dept.staff[0], dept.service_account(dept.staff[0])]
    volume = dept.volume(free=world.between(2, 12) * 10)
    server = dept.server(volume_id=volume.id, cores=world.pick(16, 24))
    hours = world.random.sample(range(23), 13)
    work: list[Job | Change] = [dept.job(world.day(world.between(1, 14)), world.pick(7, 7, 14, 28)) for _ in range(6)]
    work += [dept.change(world.day(day), dept.staff[1]) for day in world.random.sample(range(1, 24), 7)]
    for each, hour in zip(work, hours, strict=True):
        secret = world.pick(*secrets)
        each.server_id, each.hour, each.cores = server.id, hour, world.pick(2, 4, 8, 12, 16)
        each.run_as_id, each.group_id = world.pick(*logins).id, world.pick(group.id, None)
        each.secret_id, each.pinned_version = secret.id, world.pick(secret.version, None, None)
        each.calls = world.between(1, 20) * 1_000
        each.writes_gb, each.keep_days = world.pick(0, 5, 40, 120), world.pick(1, 5, 14, 60)
        runs = len(occurrences(each, world.day(HORIZON))) if isinstance(each, Job) else 1
        quota.calls += each.calls * (runs if quota.period == "month" else 1)
        volume.size_gb += each.writes_gb * runs
        if isinstance(each, Job) and world.between(1, 4) == 1:
            dept.job(each.next_on, each.every_days, hour=hour + 1, after_id=each.id)
    for week in range(2):
        dept.absence(dept.staff[1], world.day(14 * week + world.between(1, 7)), world.between(2, 5), dept.staff[2])


def _plant_leads(dept: Sales) -> None:
    world = dept.world
    language = world.pick(*LANGUAGES)
    territories = [dept.territory, dept.new_territory(None, parent_id=dept.territory.id)]
    territories.append(dept.new_territory(dept.staff[1], parent_id=dept.territory.id))
    for rep in dept.staff:
        rep.languages = ["English", language]
        rep.leads_a_day = world.between(5, 12) * 5
    for weekday in range(1, 8):
        dept.campaign(
            world.pick(*territories),
            world.day(weekday + 7 * world.between(0, 2)),
            world.between(8, 25),
            world.pick(7, 14, 28),
            language=world.pick("English", "English", language),
            rep_id=world.pick(None, None, None, dept.staff[2].id),
        )
    for rep in dept.staff[:2]:
        dept.absence(rep, world.day(world.between(1, 26)), world.between(2, 5), dept.staff[2])


def _plant_customers(dept: Sales) -> None:
    """Plant two families of accounts, whose wallets, quotas, agreements and licences cover the month with little over."""
    world = dept.world
    pool = dept.pool(world.between(0, 15))
    dept.plan.pool_id = pool.id
    for _ in range(2):
        quota = dept.quota("day", world.between(1, 9) * 1_000)
        head = dept.account(owner_id=world.pick(*dept.staff).id, quota_id=quota.id, opted_out=world.between(1, 4) == 1)
        wallet = dept.wallet(head, world.between(5, 90) * 10)
        agreement = world.add(Agreement(name=f"{head.name} volume", percent=8, min_seats=0, plan_ids=[dept.plan.id]))
        for week, account in enumerate((head, dept.account(parent_id=head.id), dept.account())):
            subscription = dept.subscription(account, payer_id=head.id, agreement_id=agreement.id)
            subscription.renews_on = world.day(7 * week + world.pick(7, 8, 9, 10, 11, 100))
            subscription.renewal_discount = world.between(0, 15) * 100
            day, more = world.day(world.between(2, 36)), world.pick(-20, -10, 10, 25)
            amendment = dept.amendment(subscription, day, more, status=world.pick("signed", "signed", "draft"))
            workload = dept.workload(subscription, world.day(world.between(1, 9)), world.between(5, 60) * 1_000)
            fewest, most = sorted((subscription.seats, amendment.seats))
            usage = len(occurrences(workload, world.day(HORIZON))) * workload.calls * dept.plan.rate // 1_000
            wallet.balance += most * dept.plan.seat_price + usage
            agreement.min_seats += fewest - 5
            pool.seats += most
            quota.calls += workload.calls
            overpaid = world.pick(0, 0, world.between(5, 60) * 10)
            dept.invoice(account, overpaid, refunded=world.pick(0, overpaid))
