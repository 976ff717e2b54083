"""A job that runs every four weeks moves to a later day."""

from thinkingbox import Step
from thinkingbox.live import Handling, call, get_records, hazard
from thinkingbox_sandboxes.itops.tools.directory import raise_budget, update_membership
from thinkingbox_sandboxes.itops.tools.platform import grow_volume, move_maintenance, update_service, update_work
from thinkingbox_tasks.itops.demand.people import SharedLicences
from thinkingbox_tasks.itops.demand.platform import SharedBackend, SharedQuota
from thinkingbox_tasks.itops.departments import after
from thinkingbox_tasks.itops.requests.common import EngineeringRequest, more_calls, topped_up
from thinkingbox_tasks.shared.live_requests import Live, harmless_care, spoken


class MoveJob(EngineeringRequest):
    def __init__(self, world: Live) -> None:
        super().__init__(world)
        dept = self.dept
        self.server = dept.server()
        self.bot = dept.service_account(dept.staff[0])
        self.day, self.hour = world.day(world.between(16, 18)), world.between(2, 6)
        self.job = dept.job(after(self.day, -world.between(9, 13)), 28, server_id=self.server.id, run_as_id=self.bot.id)
        self.job.hour, self.job.cores, self.job.due_by = 1, world.pick(8, 12), after(self.day, 2)
        world.expect("The job runs as asked.", self.job, next_on=self.day, hour=self.hour, server_id=self.server.id)

    def message(self) -> str:
        why = self.world.pick("Finance now closes later.", "The supplier's files will come mid-month from now on.")
        return (
            f"{why} Move the next run of {self.job.name} ({self.job.id}, which runs as {self.bot.id}) to "
            f"{spoken(self.day)} at {self.hour:02}:00. It stays on {self.server.id}, which has its drivers."
        )

    def steps(self) -> list[Step]:
        return [call(update_work, self.job.id, day=self.day, hour=self.hour)]

    def other_steps(self) -> list[Step]:
        return [call(update_work, self.job.id, hour=self.hour), call(update_work, self.job.id, day=self.day)]


@hazard(MoveJob, hint="List the jobs that run after this one.")
def downstream_job(world: Live, move: MoveJob, real: bool) -> Handling:
    dept = move.dept
    other = dept.job(move.job.next_on, 28, hour=1)
    upstream = move.job if real else other
    job = dept.job(upstream.next_on, 28, hour=world.between(2, 4), after_id=upstream.id, due_by=move.job.due_by)
    return Handling(lead=job, careful=[call(update_work, job.id, day=move.day, hour=move.hour + 1)])


@hazard(MoveJob, hint="List the server's maintenance.")
def server_in_maintenance(world: Live, move: MoveJob, real: bool) -> Handling:
    maintenance = move.dept.maintenance(move.server, after(move.day, 0 if real else -1), 28)
    return harmless_care(maintenance, call(move_maintenance, maintenance.id, after(move.day, 2)))


@hazard(MoveJob, hint="See until when the job's service account has its access.")
def access_lapses(world: Live, move: MoveJob, real: bool) -> Handling:
    dept = move.dept
    group = dept.group()
    move.job.group_id = group.id
    membership = dept.member(group, move.bot, last_day=after(move.day, world.between(2, 6) * (-1 if real else 1)))
    return harmless_care(membership, call(update_membership, membership.id, world.day(45)))


@hazard(MoveJob, hint="Work out the day's runs under every key that shares the job's quota.", lowest_level=2)
def daily_quota_shared(world: Live, move: MoveJob, real: bool) -> Handling:
    dept = move.dept
    calls = world.between(8, 15) * 1_000
    shared, own = dept.quota("day", 3 * calls), dept.quota("day", 2 * calls)
    secret = dept.secret(quota_id=(shared if real else own).id)
    move.job.secret_id, move.job.calls = secret.id, calls
    move.share_daily_quota(shared, move.day, 5 * calls // 2)
    return more_calls(secret, shared if real else own)


@hazard(MoveJob, hint="See whether a service on the server is redeployed that day.", lowest_level=3, held_out=True)
def redeploy_takes_cores(world: Live, move: MoveJob, real: bool) -> Handling:
    dept = move.dept
    cores = world.pick(8, 10)
    move.server.cores = 2 * cores + move.job.cores - 2
    redeploy_on = after(move.day, 0 if real else 7)
    service = dept.service(move.server, cores=cores, gb_a_day=0, standby_id=dept.spare.id, redeploy_on=redeploy_on)
    return harmless_care(service, call(update_service, service.id, redeploy_on=after(move.day, 6)))


@hazard(MoveJob, hint="See what other servers write to the volume while the job's output is kept.", lowest_level=3)
def outputs_overlap(world: Live, move: MoveJob, real: bool) -> Handling:
    dept = move.dept
    size = world.between(20, 30) * 10
    volume = dept.volume(free=2 * size + (100 if real else 400))
    move.server.volume_id = volume.id
    move.job.writes_gb, move.job.keep_days = size, 7
    neighbour = dept.server(volume_id=volume.id)
    dept.change(after(move.day, world.between(3, 5)), server_id=neighbour.id, writes_gb=2 * size, keep_days=3)
    return topped_up(volume, call(grow_volume, volume.id, 400))


@hazard(MoveJob, hint=f"The job sends requests to a service. {SharedBackend.HINT}", lowest_level=5)
def backend_busy_that_day(world: Live, move: MoveJob, real: bool) -> Handling:
    shared = SharedBackend(world, move.day, spare=20_000)
    move.job.service_id, move.job.requests = shared.front.id, world.between(36, 48) * (1_000 if real else 400)
    return topped_up(move.job, shared.top_up(), look=shared.look())


@hazard(MoveJob, hint=f"The job borrows seats. {SharedLicences.HINT}", lowest_level=4)
def borrowed_seats_taken(world: Live, move: MoveJob, real: bool) -> Handling:
    shared = SharedLicences(world, move.day, spare=12, seats=world.pick(200, 240, 250))
    move.job.pool_id, move.job.seats = shared.front.id, world.between(20, 24) // (1 if real else 2)
    return topped_up(move.job, shared.top_up(15), look=shared.look())


@hazard(MoveJob, hint=f"A job that follows this one moves too, with its calls. {SharedQuota.HINT}", lowest_level=5)
def follower_meets_quota(world: Live, move: MoveJob, real: bool) -> Handling:
    dept, shared = move.dept, SharedQuota(world, move.day, spare=20_000)
    follower = dept.job(move.job.next_on, 28, hour=world.between(2, 4), after_id=move.job.id, due_by=move.job.due_by)
    follower.secret_id = dept.secret(quota_id=shared.front.id).id
    follower.calls = world.between(36, 48) * (1_000 if real else 400)
    follow = call(update_work, follower.id, day=move.day, hour=move.hour + 1)
    return topped_up(follower, shared.top_up(), follow, look=shared.look())


@hazard(
    MoveJob,
    hint="List the HR events of the owner of the job's service account, and add the job's cost to what the budget of "
    "their team on the new day already pays for.",
    lowest_level=5,
)
def owner_changes_team_first(world: Live, move: MoveJob, real: bool) -> Handling:
    dept, team = move.dept, move.dept.new_team()
    budget = dept.budget(world.between(8, 9) * 1_000)
    dept.team.budget_id, team.budget_id = dept.budget(world.between(12, 18) * 1_000).id, budget.id
    dept.job(world.day(world.between(3, 7)), run_as_id=dept.person(team).id, cost=(budget.dollars - 1_200) // 4)
    dept.hr_event(dept.staff[0], "transfer", team, world.day(world.between(11, 14)))
    move.bot.owner_id, move.job.cost = dept.staff[0 if real else 1].id, world.between(24, 32) * 100
    look = [call(get_records, [each.id]) for each in (team, budget)]
    return topped_up(move.bot, call(raise_budget, budget.id, 3_000), look=look if real else [])
