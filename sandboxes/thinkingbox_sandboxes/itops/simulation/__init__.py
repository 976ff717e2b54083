"""How the software company runs on, one day at a time."""

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.itops.simulation.directory import Directory
from thinkingbox_sandboxes.itops.simulation.ledger import Ledger
from thinkingbox_sandboxes.itops.simulation.platform import Platform
from thinkingbox_sandboxes.itops.simulation.revenue import Revenue
from thinkingbox_sandboxes.itops.simulation.usage import Usage


def run(future: Future[Terms]) -> None:
    ledger = Ledger(future)
    directory = Directory(future)
    usage = Usage(future, ledger, directory)
    platform = Platform(future, ledger, directory, usage)
    revenue = Revenue(future, ledger, directory, usage)
    usage.pay_for_seats()
    for _ in future.days():
        directory.sync()
        revenue.run_day()
        platform.run_day()
        usage.check_volumes()
        directory.count_seats()
    directory.check_purchases()
    usage.check_additions()
