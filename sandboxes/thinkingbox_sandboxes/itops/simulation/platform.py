"""Services, jobs, changes, names and certificates, each of which runs only if it has all that it needs."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.itops.simulation.directory import Directory
from thinkingbox_sandboxes.itops.simulation.ledger import Ledger, by_day
from thinkingbox_sandboxes.itops.simulation.usage import Usage
from thinkingbox_sandboxes.itops.tables import (
    Certificate,
    Change,
    DnsRecord,
    Freeze,
    Group,
    Job,
    Maintenance,
    Network,
    Secret,
    Server,
    Service,
    ServiceAccount,
    Work,
)

_APPROVALS_A_DAY = 2


class Platform:
    def __init__(self, future: Future[Terms], ledger: Ledger, directory: Directory, usage: Usage) -> None:
        self._future = future
        self._ledger = ledger
        self._directory = directory
        self._usage = usage
        self._jobs_on = by_day(future, Job)
        self._maintenance_on = by_day(future, Maintenance)
        self._resident: defaultdict[str, list[tuple[Table, int]]] = defaultdict(list)
        """For each server, the services that are on it today, with their cores."""

    def run_day(self) -> None:
        future, today = self._future, self._future.today
        self._resident.clear()
        for service in future.all(Service):
            if service.starts_on <= today:
                self._run_service(service)
        changes = self._directory.find(Change, day=today)
        for work in (*self._jobs_on[today], *changes):
            self._run_work(work)
        for change in changes:
            self._take_change_slot(change, future.get(Server, change.server_id))
            self._approve(change)
        for certificate in self._directory.find(Certificate, renews_on=today):
            server, names = self._resolve(certificate.record_id)
            self._take_change_slot(certificate, server, names)
        for maintenance in self._maintenance_on[today]:
            admin_id = future.get(Server, maintenance.server_id).admin_id
            self._usage.take_hours(admin_id, maintenance, maintenance.duty_hours)
        if today == future.end:
            self._check_names()

    def _outages(self, server: Server) -> list[Table]:
        """Return the rows that keep a server off today."""
        if server.retires_on and server.retires_on <= self._future.today:
            return [server]
        return [each for each in self._maintenance_on[self._future.today] if each.server_id == server.id]

    def _machines(self, server: Server) -> list[Server]:
        """Return a server, and its host if it is virtual."""
        return [server, self._future.get(Server, server.host_id)] if server.host_id else [server]

    def _require_up(self, server: Server, needy: Table) -> None:
        if outages := self._outages(server):
            self._future.incident("server_off", needy, f"{needy.id} found {server.id} switched off", because=outages)

    def _run_service(self, service: Service) -> None:
        future, today = self._future, self._future.today
        server = home = future.get(Server, service.server_id)
        if service.standby_id and any(isinstance(outage, Maintenance) for outage in self._outages(home)):
            server = future.get(Server, service.standby_id)
        self._require_up(server, service)
        cores, calls = service.cores, 0
        if service.redeploy_on == today:
            cores, calls = 2 * cores, service.warmup_calls
            self._take_change_slot(service, home)
            self._usage.take_hours(home.admin_id, service, service.duty_hours)
            self._usage.send_requests(service.backend_id, service, service.warmup_requests)
            if service.secret_id:
                service.secret_version = future.get(Secret, service.secret_id).version
        for machine in self._machines(server):
            self._resident[machine.id].append((service, cores))
            self._ledger.claim("cores", machine, machine.cores, service, cores, per=today)
        self._use_secret(service, service.secret_version, calls)
        self._usage.store(home.volume_id, service, service.gb_a_day)
        self._usage.spend(home.budget_id, service, service.cost_a_day)

    def _run_work(self, work: Work) -> None:
        future, today = self._future, self._future.today
        server = future.get(Server, work.server_id)
        self._require_up(server, work)
        for machine in self._machines(server):
            resident = self._resident[machine.id]
            free = machine.cores - sum(cores for _, cores in resident)
            services = [service for service, _ in resident]
            self._ledger.claim("cores", machine, free, work, work.cores, per=(today, work.hour), via=services)
        person = self._directory.person_behind(work.run_as_id)
        if person.status != "active":
            future.incident("login_disabled", work, f"{work.id} could not log in as {work.run_as_id}", because=[person])
        self._directory.require_access(work.run_as_id, work.group_id, work)
        self._use_secret(work, work.pinned_version, work.calls)
        self._usage.store(server.volume_id, work, work.writes_gb, gone_on=today + timedelta(days=work.keep_days))
        self._usage.send_requests(work.service_id, work, work.requests)
        self._usage.charge_team(person, work, work.cost)
        self._directory.lend_seats(work)
        if work.after_id and not any(job.id == work.after_id and job.hour < work.hour for job in self._jobs_on[today]):
            text = f"{work.id} had no input, because {work.after_id} had not run earlier that day"
            future.incident("no_input", work, text, because=[future.get(Job, work.after_id)])

    def _use_secret(self, user: Service | Work, version: int | None, calls: int) -> None:
        if not user.secret_id:
            return
        future = self._future
        secret = future.get(Secret, user.secret_id)
        is_in_grace = version == secret.version - 1 and future.today <= (secret.old_until or date.min)
        if version not in (None, secret.version) and not is_in_grace:
            text = f"{user.id} was refused with version {version} of {secret.id}"
            future.incident("stale_secret", user, text, because=[secret])
        quota_id = secret.quota_id
        if secret.owner_id:
            owner = self._directory.person_behind(secret.owner_id)
            quota_id = quota_id or future.get(Group, owner.team_id).quota_id
            if owner.status != "active":
                text = f"{user.id} was refused, because the owner of {secret.id} had left"
                future.incident("revoked_secret", user, text, because=[secret, owner])
        self._usage.call_api(quota_id, user, calls)

    def _take_change_slot(self, needy: Table, server: Server, via: Sequence[Table] = ()) -> None:
        future, today = self._future, self._future.today
        network = future.get(Network, server.network_id)
        self._ledger.claim("changes", network, network.changes_a_day, needy, per=today, via=via)
        for freeze in self._directory.find(Freeze, network_id=network.id):
            if freeze.first_day <= today <= freeze.last_day:
                future.incident("frozen", needy, f"{needy.id} was stopped by {freeze.id}", because=[freeze, *via])

    def _approve(self, change: Change) -> None:
        duty = self._directory.on_duty(change.approver_id, change)
        if not duty:
            return
        approver, via = duty
        self._ledger.claim("approvals", approver, _APPROVALS_A_DAY, change, per=self._future.today, via=via)
        self._usage.take_hours(approver.id, change, change.duty_hours, via)
        self._directory.require_access(approver.id, change.group_id, change)
        if self._directory.person_behind(change.run_as_id).id == approver.id:
            text = f"{approver.name} could not approve {change.id}, which ran as their own {change.run_as_id}"
            logins = self._directory.find(ServiceAccount, id=change.run_as_id)
            self._future.incident("own_approval", change, text, because=[*logins, *via])

    def _resolve(self, record_id: str) -> tuple[Server, list[DnsRecord]]:
        names = [self._future.get(DnsRecord, record_id)]
        while names[-1].target_id.startswith(DnsRecord.prefix):
            names.append(self._future.get(DnsRecord, names[-1].target_id))
        return self._future.get(Server, names[-1].target_id), names

    def _check_names(self) -> None:
        for server in self._future.all(Server):
            if server.retires_on and server.retires_on <= self._future.end:
                for record in self._directory.find(DnsRecord, target_id=server.id):
                    text = f"{record.name} still pointed at the retired {server.id}"
                    self._future.incident("dangling_name", record, text, because=[server], on=server.retires_on)
