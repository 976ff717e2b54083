"""What the IT and revenue operations requests have in common."""

from collections.abc import Sequence
from datetime import date

from thinkingbox import Step, Table
from thinkingbox.live import Handling, Request, call, search_records
from thinkingbox_sandboxes.itops.tables import Pool, Quota
from thinkingbox_sandboxes.itops.tools.directory import buy_seats
from thinkingbox_sandboxes.itops.tools.platform import raise_quota
from thinkingbox_tasks.itops.departments import Department, Engineering, Sales, after
from thinkingbox_tasks.shared.live_requests import Live


class EngineeringRequest(Request):
    """A request in an engineering department of its own."""

    def __init__(self, world: Live) -> None:
        self.world = world
        self.dept = Engineering(world)

    def finish(self) -> None:
        for _ in range(3):
            self.dept.job(self.world.day(self.world.between(1, 12)), self.world.pick(7, 14))
        self.dept.service(self.dept.spare)

    def look(self) -> list[Step]:
        return [call(search_records, "server", [f"network_id={self.dept.network.id}"])]

    def share_daily_quota(self, quota: Quota, day: date, calls: int) -> None:
        """Plant another team's weekly job, with a key of its own on this quota, whose third run is on this day."""
        self.dept.job(after(day, -14), secret_id=self.dept.secret(quota_id=quota.id).id, calls=calls)


class SalesRequest(Request):
    """A request in a sales department of its own."""

    def __init__(self, world: Live) -> None:
        self.world = world
        self.dept = Sales(world)

    def finish(self) -> None:
        for _ in range(2):
            account = self.dept.account()
            self.dept.subscription(account)
            self.dept.invoice(account)

    def look(self) -> list[Step]:
        return list_staff(self.dept)


def list_staff(dept: Department) -> list[Step]:
    return [call(search_records, "person", [f"team_id={dept.team.id}"])]


def more_seats(lead: Table, pool: Pool, seats: int = 1) -> Handling:
    """Return the handling of a pool that may run out. Seats that nobody needs are money wasted."""
    careful, generous = call(buy_seats, pool.id, seats), call(buy_seats, pool.id, seats + 2)
    return Handling(lead=lead, careful=[careful], also_careful=[generous])


def topped_up(lead: Table, top_up: Step, *literal: Step, look: Sequence[Step] = ()) -> Handling:
    """Return the handling of a limit that may run out, after any steps that are needed in either case."""
    return Handling(lead=lead, literal=literal, careful=[*literal, top_up], look=look)


def more_calls(lead: Table, quota: Quota, *literal: Step) -> Handling:
    return topped_up(lead, call(raise_quota, quota.id, quota.calls // 2), *literal)
