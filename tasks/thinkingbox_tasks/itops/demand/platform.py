"""Shared services, quotas, mirrors and hosts. Each is left with `spare`, and a request reaches it through `front`."""

from datetime import date
from typing import Literal

from thinkingbox import Step, Terms, World
from thinkingbox.live import call, get_records
from thinkingbox_sandboxes.itops.tables import Quota, Server, Service, Volume
from thinkingbox_sandboxes.itops.tools.platform import grow_volume, raise_quota, scale_service
from thinkingbox_tasks.itops.demand.base import Demand, Route
from thinkingbox_tasks.itops.departments import after


class SharedBackend(Demand):
    """A backend behind four services, which work, campaigns and customers all send requests to."""

    HINT = (
        "Follow backend_id to the last service, and add up its requests that day: a change on the first service, a weekly "
        "campaign on the campaign site, and a weekly workload of a subscription whose plan names the service behind the "
        "customer gateway."
    )

    def __init__(self, world: World[Terms], day: date, spare: int) -> None:
        super().__init__(world)
        dept, sales, limit = self.dept, self.sales, world.between(4, 6) * 50_000
        self.backend = dept.service(dept.spare, requests_a_day=limit)
        self.front, site, gateway = (self._service(self.backend) for _ in range(3))
        tenants = self._service(gateway)
        self.backend.history = ["Shared by jobs, the campaign site, and customers' workloads behind the gateway."]
        site.name, gateway.name = dept.label("campaign-site"), dept.label("customer-gateway")
        tenants.name = dept.label("customer-api")
        sales.plan.service_id = tenants.id
        customers = [self.workloads(sales.subscription(sales.account())) for _ in range(3)]
        mailings = self.campaigns("requests", sales.territory, service_id=site.id)
        usual = [self.jobs("requests", service_id=each.id) for each in (self.front, self.backend, gateway)]
        due = [self.changes("requests", service_id=self.front.id), mailings, customers[0]]
        self.fill_day(day, limit - spare, 1_000, [*usual, mailings, *customers[1:]], due)

    def _service(self, backend: Service) -> Service:
        limit = self.backend.requests_a_day - self.world.between(0, 2) * 10_000
        return self.dept.service(self.dept.spare, backend_id=backend.id, requests_a_day=limit)

    def look(self) -> list[Step]:
        return [call(get_records, [each.id]) for each in (self.front, self.backend)]

    def top_up(self) -> Step:
        return call(scale_service, self.backend.id, 50_000)


class SharedQuota(Demand):
    """A quota with three children, for keys, for a team's own tokens, and for a family of customers."""

    HINT = (
        "Follow the quota's parent_id, and add up the calls under all of that parent's children: keys, the weekly jobs "
        "with tokens whose owners are in a team that has one of them, and the workloads of accounts that have one of "
        "them, and of their subsidiaries."
    )

    def __init__(self, world: World[Terms], day: date | None, spare: int) -> None:
        """With no day, the quotas are monthly."""
        super().__init__(world)
        dept, sales = self.dept, self.sales
        period: Literal["day", "month"] = "day" if day else "month"
        self.parent = dept.quota(period, world.between(4, 6) * (50_000 if day else 200_000))
        self.front, for_team, for_customers = (self._child() for _ in range(3))
        self.parent.history = ["Shared by keys, a team's own tokens, and a customer with its subsidiaries."]
        dept.team.quota_id = for_team.id
        head = sales.account(quota_id=for_customers.id)
        family = [head, sales.account(parent_id=head.id), sales.account(parent_id=head.id)]
        customers = [self.workloads(sales.subscription(account)) for account in family]
        key = dept.secret(quota_id=self.front.id)
        tokens = [self.jobs("calls", secret_id=dept.secret(owner_id=each.id).id) for each in dept.staff[:2]]
        one_off = self.changes("calls", secret_id=key.id)
        usual = [self.jobs("calls", secret_id=key.id), tokens[0], *customers[:2]]
        if day:
            self.fill_day(day, self.parent.calls - spare, 1_000, usual, [one_off, tokens[1], customers[2]])
        else:
            total = self.parent.calls - self.parent.used - spare
            self.fill_month(total, 500, [*usual, one_off], [tokens[1], customers[2]])

    def _child(self) -> Quota:
        child = self.dept.quota(self.parent.period, self.parent.calls * self.world.between(7, 8) // 10)
        child.parent_id = self.parent.id
        self.parent.used += child.used
        return child

    def look(self) -> list[Step]:
        return [call(get_records, [each.id]) for each in (self.front, self.parent)]

    def top_up(self) -> Step:
        return call(raise_quota, self.parent.id, self.parent.calls // 4)


class SharedMirror(Demand):
    """A volume that mirrors three others, which work and customers write to."""

    HINT = (
        "Follow the volume's mirror_id, list the other volumes with that mirror, and add up the month's writes: the "
        "weekly jobs on all their servers, and the weekly workloads of subscriptions whose plan names one of them."
    )

    def __init__(self, world: World[Terms], spare: int) -> None:
        super().__init__(world)
        dept, sales, free = self.dept, self.sales, world.between(55, 75) * 100
        self.mirror = dept.volume(free)
        self.front, backups, exports = (self._source(free) for _ in range(3))
        self.mirror.history = ["Shared by servers' backups and customers' exports."]
        sales.plan.volume_id = exports.id
        servers = [dept.server(volume_id=each.id) for each in (self.front, backups, backups, exports)]
        jobs = [self.jobs("writes_gb", server_id=each.id, keep_days=60) for each in servers]
        restore = self.changes("writes_gb", server_id=servers[1].id, keep_days=45)
        customers = [self._exports() for _ in range(3)]
        self.fill_month(free - spare, 5, [*jobs[:2], jobs[3], restore, *customers[1:]], [jobs[2], customers[0]])

    def _source(self, free: int) -> Volume:
        volume = self.dept.volume(free - self.world.between(0, 9) * 100)
        volume.mirror_id = self.mirror.id
        self.mirror.used_gb += volume.used_gb
        self.mirror.size_gb += volume.used_gb
        return volume

    def _exports(self) -> Route:
        subscription = self.sales.subscription(self.sales.account())

        def plant(day: date, gb: int) -> None:
            self.sales.workload(subscription, day, self.world.between(5, 60) * 1_000).writes_gb = gb

        return Route(plant)

    def look(self) -> list[Step]:
        return [call(get_records, [each.id]) for each in (self.front, self.mirror)]

    def top_up(self) -> Step:
        return call(grow_volume, self.mirror.id, 900)


class SharedHost(Demand):
    """A host with three more virtual servers. It is fullest on a day when a job meets a service that fails over."""

    HINT = (
        "Follow the server's host_id, list the host's other servers, and add up their cores: services, services that "
        "fail over to them during their own server's recurring maintenance, and weekly jobs on those days."
    )

    def __init__(self, world: World[Terms], day: date, spare: int) -> None:
        super().__init__(world)
        dept = self.dept
        self.host = dept.server(cores=world.pick(112, 128))
        guests = [dept.server(cores=64, host_id=self.host.id) for _ in range(3)]
        services = [dept.service(guest, cores=world.pick(8, 10, 12)) for guest in guests]
        for guest, shift in zip(guests, world.random.sample(range(1, 7), 3), strict=True):
            dept.job(after(day, -7 - shift), server_id=guest.id, cores=world.pick(8, 12, 16))
        home, other_home = dept.server(), dept.server()
        dept.maintenance(home, after(day, -14), 14)
        dept.maintenance(other_home, after(day, -world.between(1, 6)), 28)
        dept.service(other_home, cores=world.pick(8, 12), standby_id=guests[0].id)
        self.failover = dept.service(home, cores=world.pick(24, 28), standby_id=guests[1].id)
        cores = self.host.cores - spare - sum(each.cores for each in (*services, self.failover))
        guests[2].cores = 96
        self.job = dept.job(after(day, -7), server_id=guests[2].id, cores=cores)

    def take_on(self, guest: Server) -> None:
        guest.host_id = self.host.id

    def look(self) -> list[Step]:
        return [call(get_records, [row_id]) for row_id in (self.host.id, self.job.server_id, self.job.id)]
