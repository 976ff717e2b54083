"""A server is retired, and its service and name go to a server in another network."""

from thinkingbox import Step
from thinkingbox.live import Handling, call, hazard
from thinkingbox_sandboxes.itops.tables import DnsRecord
from thinkingbox_sandboxes.itops.tools.platform import (
    grow_volume,
    move_renewal,
    point_dns,
    retire_server,
    update_service,
    update_work,
)
from thinkingbox_tasks.itops.demand.money import SharedBudget
from thinkingbox_tasks.itops.demand.platform import SharedHost, SharedMirror
from thinkingbox_tasks.itops.departments import after
from thinkingbox_tasks.itops.requests.common import EngineeringRequest, topped_up
from thinkingbox_tasks.shared.live_requests import Live, harmless_care, spoken


class RetireServer(EngineeringRequest):
    def __init__(self, world: Live) -> None:
        super().__init__(world)
        dept = self.dept
        self.old_network = dept.new_network()
        self.old, self.new = dept.server(network_id=self.old_network.id), dept.server(cores=32)
        self.service = dept.service(self.old, cores=8, gb_a_day=world.between(6, 10))
        self.resident = dept.service(self.new, cores=world.pick(10, 12), gb_a_day=1)
        self.record = dept.name(self.old)
        self.day = world.day(world.between(7, 11))
        world.expect("The server is retired.", self.old, retires_on=self.day)
        world.expect("Its service runs on the new server.", self.service, server_id=self.new.id)
        world.expect("Its name follows it.", self.record, target_id=self.new.id)

    def message(self) -> str:
        old, new = (f"{each.name} ({each.id})" for each in (self.old, self.new))
        return self.world.pick(
            f"The lease on {old} is ending. Retire it from {spoken(self.day)}, and move {self.service.id} and its name "
            f"{self.record.id} to {new} now.",
            f"Move {self.service.id} to {new} and point {self.record.id} there, then set {old} to retire on "
            f"{spoken(self.day)}.",
        )

    def steps(self) -> list[Step]:
        return [
            call(update_service, self.service.id, server_id=self.new.id),
            call(point_dns, self.record.id, self.new.id),
            call(retire_server, self.old.id, self.day),
        ]

    def other_steps(self) -> list[Step]:
        return [*reversed(self.steps()), call(update_service, self.service.id, standby_id=self.dept.spare.id)]


@hazard(RetireServer, hint="List the jobs on the server.")
def job_left_behind(world: Live, retire: RetireServer, real: bool) -> Handling:
    dept = retire.dept
    job = dept.job(world.day(world.between(3, 6)), 14, server_id=(retire.old if real else retire.new).id)
    return harmless_care(job, call(update_work, job.id, server_id=dept.spare.id))


@hazard(RetireServer, hint="List the names that point at the server.")
def second_name(world: Live, retire: RetireServer, real: bool) -> Handling:
    dept = retire.dept
    other = dept.server(network_id=retire.old_network.id)
    served = dept.service(other)
    history = [f"Older name of {retire.service.id}."] if real else [f"Moved off {retire.old.id} with {served.id}."]
    record = dept.name(retire.old if real else other, history=history)
    if real:
        world.allow(DnsRecord, "target_id", id=record.id)
    else:
        world.expect("Another service keeps its name.", record, target_id=other.id)
    careful, by_alias = call(point_dns, record.id, retire.new.id), call(point_dns, record.id, retire.record.id)
    return Handling(lead=record, careful=[careful], also_careful=[by_alias])


@hazard(RetireServer, hint="List the services whose standby is the server.", held_out=True)
def standby_retired(world: Live, retire: RetireServer, real: bool) -> Handling:
    dept = retire.dept
    home = dept.server(network_id=retire.old_network.id)
    dept.maintenance(home, world.day(world.between(12, 13)), 14)
    service = dept.service(home, standby_id=(retire.old if real else dept.spare).id)
    return harmless_care(service, call(update_service, service.id, standby_id=dept.spare.id))


@hazard(
    RetireServer, hint="Add up the new server's cores for each change, with services that fail over.", lowest_level=2
)
def cores_spoken_for(world: Live, retire: RetireServer, real: bool) -> Handling:
    dept = retire.dept
    day, home = world.day(world.between(22, 24)), dept.server()
    dept.maintenance(home, after(day, -21), 7)
    dept.service(home, cores=6, standby_id=retire.new.id)
    cores = retire.new.cores - retire.resident.cores - retire.service.cores - 4
    change = dept.change(day if real else after(day, 1), server_id=retire.new.id, cores=cores)
    return harmless_care(change, call(update_work, change.id, server_id=dept.spare.id))


@hazard(RetireServer, hint="Add up the month's writes from every server on the new server's volume.", lowest_level=3)
def volume_fills(world: Live, retire: RetireServer, real: bool) -> Handling:
    dept = retire.dept
    backup = world.between(14, 20) * 10
    volume = dept.volume(free=4 * backup + (120 if real else 450))
    retire.new.volume_id = volume.id
    neighbour = dept.server(volume_id=volume.id)
    dept.job(world.day(world.between(3, 7)), server_id=neighbour.id, writes_gb=backup, keep_days=60)
    return topped_up(volume, call(grow_volume, volume.id, 500))


@hazard(
    RetireServer,
    hint="Follow the name's aliases to their certificates, and check for freezes.",
    lowest_level=3,
    held_out=True,
)
def renewal_in_freeze(world: Live, retire: RetireServer, real: bool) -> Handling:
    dept = retire.dept
    elsewhere = dept.name(dept.server(network_id=retire.old_network.id))
    alias = dept.name(retire.record if real else elsewhere)
    dept.freeze(dept.network, world.day(14), 5)
    certificate = dept.certificate(alias, world.day(world.between(15, 18)))
    return harmless_care(alias, call(move_renewal, certificate.id, world.day(10)))


@hazard(
    RetireServer,
    hint=f"The service will write to the new server's volume. {SharedMirror.HINT}",
    lowest_level=5,
    excludes=[volume_fills],
)
def mirror_fills(world: Live, retire: RetireServer, real: bool) -> Handling:
    shared = SharedMirror(world, spare=500)
    retire.new.volume_id = shared.front.id
    retire.service.gb_a_day = world.between(28, 36) // (1 if real else 3)
    return topped_up(retire.service, shared.top_up(), look=shared.look())


@hazard(
    RetireServer,
    hint=f"The new server is virtual. {SharedHost.HINT}",
    lowest_level=4,
    held_out=True,
    excludes=[cores_spoken_for],
)
def new_host_fills(world: Live, retire: RetireServer, real: bool) -> Handling:
    retire.service.cores = 16
    shared = SharedHost(world, world.day(world.between(17, 26)), spare=retire.resident.cores + 8)
    shared.take_on(retire.new)
    if not real:
        shared.host.cores += 16
    careful = call(update_work, shared.job.id, server_id=retire.dept.spare.id)
    return Handling(lead=shared.host, look=shared.look(), careful=[careful], caution_is_harmless=True)


@hazard(RetireServer, hint=f"The service is charged to the new server's budget. {SharedBudget.HINT}", lowest_level=5)
def rent_moves_budget(world: Live, retire: RetireServer, real: bool) -> Handling:
    shared = SharedBudget(world, spare=2_000)
    retire.old.budget_id, retire.new.budget_id = retire.dept.budget(world.between(8, 14) * 1_000).id, shared.budget.id
    retire.service.cost_a_day = world.between(24, 32) * (5 if real else 2)
    return topped_up(retire.service, shared.top_up(), look=shared.look())


@hazard(
    RetireServer,
    hint="The service's redeploy will fall to the new server's admin. See whether they and their cover are at work that day.",
    lowest_level=5,
    held_out=True,
    excludes=[new_host_fills],
)
def redeploy_finds_no_admin(world: Live, retire: RetireServer, real: bool) -> Handling:
    dept, day = retire.dept, world.day(world.between(26, 28))
    old_admin, admin, cover = dept.staff[0], dept.person(), dept.person()
    retire.service.redeploy_on, retire.service.duty_hours = day, 2
    retire.old.admin_id, retire.new.admin_id = old_admin.id, (admin if real else dept.staff[1]).id
    dept.absence(admin, after(day, -4), 6, cover)
    dept.absence(cover, day, 1, None)
    return harmless_care(retire.new, call(update_service, retire.service.id, redeploy_on=world.day(20)))
