"""How the group's money moves, one day at a time."""

from calendar import MONDAY

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.simulation.bank import Bank
from thinkingbox_sandboxes.payroll.simulation.budgets import Budgets
from thinkingbox_sandboxes.payroll.simulation.pay_runs import PayRuns
from thinkingbox_sandboxes.payroll.simulation.payables import Payables
from thinkingbox_sandboxes.payroll.simulation.schemes import Schemes


def run(future: Future[Terms]) -> None:
    bank = Bank(future)
    budgets = Budgets(future)
    payables = Payables(future, bank, budgets)
    pay_runs = PayRuns(future, bank, budgets)
    schemes = Schemes(future, bank, budgets)
    for day in future.days():
        pay_runs.run_day()
        payables.run_day()
        if day.weekday() == MONDAY:
            schemes.count_members()
        bank.end_day()
    bank.report_needless_top_ups()
    budgets.report_needless_top_ups()
