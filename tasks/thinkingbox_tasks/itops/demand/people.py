"""Shared licences, and the hours and discounts of people whom several teams rely on. Each is left with `spare`."""

from datetime import date

from thinkingbox import Step, Terms, World
from thinkingbox.live import call, get_records
from thinkingbox_sandboxes.itops.simulation.usage import HOURS_A_DAY
from thinkingbox_sandboxes.itops.tables import Maintenance, Person, Pool, Server
from thinkingbox_sandboxes.itops.tools.directory import buy_seats
from thinkingbox_sandboxes.itops.tools.platform import move_maintenance
from thinkingbox_tasks.itops.demand.base import Demand, Route
from thinkingbox_tasks.itops.departments import after


class SharedLicences(Demand):
    """A base pool with three add-ons, whose seats customers hold and work borrows."""

    HINT = (
        "Follow the pool's base_id, list the base's other add-ons, and add up the seats of all of them for each day: "
        "subscriptions after their amendments, and what changes and weekly jobs borrow."
    )

    def __init__(self, world: World[Terms], day: date, spare: int, seats: int) -> None:
        super().__init__(world)
        sales = self.sales
        self.base = self.dept.pool(seats)
        self.front, embedded, floating = (self._add_on() for _ in range(3))
        self.base.history = ["Shared by a plan's customers, and by jobs and changes that borrow seats."]
        sales.plan.pool_id = embedded.id
        held = [sales.subscription(sales.account(), seats=seats * world.between(6, 12) // 100) for _ in range(3)]
        ramp = seats * world.between(15, 22) // 100
        sales.amendment(held[0], after(day, -world.between(2, 6)), ramp)
        sales.amendment(held[1], after(day, -world.between(2, 6)), ramp // 2, status="draft")
        room = seats - spare - ramp - sum(each.seats for each in held)
        jobs = [self.jobs("seats", pool_id=each.id) for each in (self.front, self.base, floating)]
        due = [self.changes("seats", pool_id=self.front.id), jobs[2], self.changes("seats", pool_id=embedded.id)]
        self.fill_day(day, room, 1, jobs, due)

    def _add_on(self) -> Pool:
        pool = self.dept.pool(self.base.seats * self.world.between(8, 9) // 10)
        pool.base_id = self.base.id
        return pool

    def look(self) -> list[Step]:
        return [call(get_records, [each.id]) for each in (self.front, self.base)]

    def top_up(self, seats: int) -> Step:
        return call(buy_seats, self.base.id, seats)


class SharedEngineer(Demand):
    """An engineer who looks after a server, supports two reps, and covers for another admin on a day."""

    HINT = (
        "Add up that day's duty_hours: the weekly maintenance of servers whose admin is this person or someone they "
        "cover for, and the renewals and weekly campaigns, child territories' too, of every rep whose engineer they are."
    )

    def __init__(self, world: World[Terms], day: date, spare: int, engineer: Person | None = None) -> None:
        super().__init__(world)
        dept, sales = self.dept, self.sales
        self.engineer, colleague = engineer or dept.staff[0], dept.staff[1]
        for rep in sales.staff[:2]:
            rep.engineer_id = self.engineer.id
        self.absence = dept.absence(colleague, after(day, -1), 3, self.engineer)
        self._windows: list[Maintenance] = []
        own, covered = (self._maintenance(dept.server(admin_id=each.id)) for each in (self.engineer, colleague))
        child = sales.new_territory(None, parent_id=sales.territory.id)
        territories = (sales.territory, sales.new_territory(sales.staff[1]), child)
        campaigns = [self.campaigns("duty_hours", each) for each in territories]
        renewals = self.renewals("duty_hours", sales.account(owner_id=sales.staff[1].id))
        self.fill_day(day, HOURS_A_DAY - spare, 1, [own, *campaigns[:2], renewals], [renewals, covered, campaigns[2]])

    def _maintenance(self, server: Server) -> Route:
        def plant(day: date, hours: int) -> None:
            self._windows.append(self.dept.maintenance(server, day, 7))
            self._windows[-1].duty_hours = hours

        return Route(plant)

    def look(self) -> list[Step]:
        return [call(get_records, [each.id]) for each in (self.engineer, self.absence, self._windows[-1])]

    def free_the_day(self) -> Step:
        """Return the step that moves the colleague's maintenance to after their leave."""
        window = self._windows[-1]
        return call(move_maintenance, window.id, after(window.next_on, 2))


class SharedManager(Demand):
    """A sales manager, out of whose discounts those of three more reps come."""

    HINT = (
        "List everyone with the same manager_id, and add up the discounts of this month's renewals that fall to them: "
        "their own accounts, those accounts' subsidiaries, and the accounts of their territories and child territories."
    )

    def __init__(self, world: World[Terms], spare: int) -> None:
        super().__init__(world)
        sales = self.sales
        self.manager = sales.person(discount_left=world.between(16, 20) * 1_000)
        for rep in sales.staff:
            rep.manager_id, rep.discount_left = self.manager.id, world.between(26, 30) * 500
        child = sales.new_territory(None, parent_id=sales.territory.id)
        elsewhere = sales.new_territory(sales.person(sales.new_team()))
        named = [sales.account(elsewhere, owner_id=each.id) for each in sales.staff[1:]]
        accounts = [*named, sales.account(), sales.account(sales.new_territory(sales.staff[2])), sales.account(child)]
        large = [sales.account(elsewhere, parent_id=named[0].id), sales.account(child)]
        usual, largest = ([self.renewals("renewal_discount", each) for each in some] for some in (accounts, large))
        self.fill_month(self.manager.discount_left - spare, 50, usual, largest)
