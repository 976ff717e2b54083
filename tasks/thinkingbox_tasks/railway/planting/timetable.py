"""Plants a day's trains between two cities, of which exactly one best meets the passenger's wishes."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from thinkingbox import Line
from thinkingbox_sandboxes.railway.tables import SeatClass, Train
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.records import RailwayWorld

Preference = Literal["cheapest", "earliest"]

_WINDOW_MINUTES = 300
_PREFERENCES = {
    "cheapest": ("符合条件的车里挑票价最低的。", "这里头哪趟便宜就坐哪趟。", "在这个范围里，越省钱越好。"),
    "earliest": ("符合条件的车里挑最早到的。", "这里头哪趟先到就坐哪趟，贵点没关系。", "在这个范围里，到得越早越好。"),
}


@dataclass(frozen=True)
class Timetable:
    """A passenger's wishes for one journey, from which the day's trains are planted."""

    opens: datetime
    """The earliest departure that suits the passenger."""
    prefers: Preference
    seat_class: SeatClass = "二等座"

    def plant(self, world: RailwayWorld, origin: str, destination: str, price: int, party: int = 1) -> list[Train]:
        """Plant the trains, and return those that suit the passenger, the preferred one first.

        Each train that does not suit is cheaper than these, but fails one wish.
        """
        minutes = world.between(90, 160)

        def run(after: int, percent: int, slower: int = 0) -> Train:
            departs = self.opens + timedelta(minutes=after)
            fen = records.whole_yuan(price, percent)
            return records.train(world, origin, destination, departs, fen, minutes + slower)

        run(-world.between(3, 12), 82)
        run(_WINDOW_MINUTES - minutes + world.between(3, 12), 80)
        run(world.between(2, 8), 85).status = "停运"
        records.seats(world, run(world.between(10, 16), 88), self.seat_class).left = 1 if party > 1 else 0
        stopping = run(world.between(18, 26), 105, slower=35)
        express = run(world.between(32, 44), 110)
        cheap = run(world.between(70, 115), 100, slower=20)
        return [cheap, stopping, express] if self.prefers == "cheapest" else [express, stopping, cheap]

    def wishes_line(self, world: RailwayWorld) -> Line:
        window = world.line(
            "发车不能早于{leave_after}，最晚{arrive_by}要到。",
            "我要{leave_after}以后发车、{arrive_by}之前到的车。",
            "{leave_after}以前开的车我赶不上，而且{arrive_by}以前必须到达。",
            leave_after=self.opens.strftime("%H:%M"),
            arrive_by=(self.opens + timedelta(minutes=_WINDOW_MINUTES)).strftime("%H:%M"),
        )
        firm = world.line(
            "时间和座位都不能将就，没有合适的车就算了。",
            "要是没有这样的车就先不办了，别的时间、别的座位都不考虑，也不候补。",
        )
        return window + world.line(*_PREFERENCES[self.prefers], prefers=self.prefers) + firm


def opening_hour(world: RailwayWorld, day: int) -> datetime:
    return world.moment(day, world.between(8, 15)).replace(minute=0)
