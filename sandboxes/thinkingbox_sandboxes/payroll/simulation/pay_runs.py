"""Pay runs, with their deductions, and advances to staff."""

from collections import defaultdict
from datetime import date

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.simulation.bank import Bank
from thinkingbox_sandboxes.payroll.simulation.budgets import Budgets
from thinkingbox_sandboxes.payroll.simulation.holds import hold_on
from thinkingbox_sandboxes.payroll.tables import Advance, Deduction, Employee, PayGroup


class PayRuns:
    def __init__(self, future: Future[Terms], bank: Bank, budgets: Budgets) -> None:
        self._future = future
        self._bank = bank
        self._budgets = budgets
        self._staff = future.grouped(Employee, "pay_group_id")
        self._deductions = future.grouped(Deduction, "employee_id", "paused")
        self._advances = future.grouped(Advance, "employee_id")
        self._advances_on = future.grouped(Advance, "pay_on")
        self._runs_on: defaultdict[date, list[PayGroup]] = defaultdict(list)
        for group in future.all(PayGroup):
            for day in group.days(future.end):
                self._runs_on[day].append(group)

    def run_day(self) -> None:
        today = self._future.today
        for advance in self._advances_on[today]:
            self._bank.pay(advance.account_id, advance.owed, advance)
        for group in self._runs_on[today]:
            for employee in self._staff[group.id]:
                gross = employee.gross_pay(group, today)
                if gross:
                    self._bank.pay(group.account_id, gross, employee)
                    self._budgets.charge(employee.cost_centre_id, gross, employee)
                    self._recover_advances(employee, self._deduct(employee, gross - employee.protected_pay))

    def _deduct(self, employee: Employee, spare: int) -> int:
        """Take deductions from the pay that is not protected, and return what is left of it."""
        future = self._future
        for deduction in sorted(self._deductions[employee.id, False], key=lambda each: each.priority):
            if deduction.amount <= spare:
                spare -= deduction.amount
                held = hold_on(future, deduction.payee_id)
                if held and not deduction.ignores_hold:
                    text = f"the hold on {held.id} stopped {deduction.id}"
                    future.incident("stopped", deduction, text, because=[held])
            elif deduction.kind != "savings":
                text = f"the pay of {employee.id} could not bear {deduction.id}"
                future.incident("arrears", deduction, text, because=[employee])
        return spare

    def _recover_advances(self, employee: Employee, spare: int) -> None:
        future = self._future
        for advance in self._advances[employee.id]:
            instalment = min(advance.instalment, advance.owed)
            if advance.pay_on < future.today and 0 < instalment <= spare:
                spare -= instalment
                advance.owed -= instalment
                self._bank.receive(advance.account_id, instalment, advance)
            else:
                self._bank.involved[advance.account_id].append(employee)
            if advance.owed and employee.leaves_on and employee.leaves_on <= future.today:
                text = f"{employee.id} had their last pay, and still owed ${advance.owed:,} on {advance.id}"
                future.incident("advance_lost", advance, text, because=[employee])
