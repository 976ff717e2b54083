"""Benefit schemes, and the weekly count of their members, for whom premiums are paid."""

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.simulation.bank import Bank
from thinkingbox_sandboxes.payroll.simulation.budgets import Budgets
from thinkingbox_sandboxes.payroll.tables import CostCentre, Employee, Enrolment, Scheme


class Schemes:
    def __init__(self, future: Future[Terms], bank: Bank, budgets: Budgets) -> None:
        self._future = future
        self._bank = bank
        self._budgets = budgets
        self._enrolments = future.grouped(Enrolment, "scheme_id")
        self._staff = future.grouped(Employee, "pay_group_id")

    def count_members(self) -> None:
        future = self._future
        for scheme in future.all(Scheme):
            members = self._members(scheme)
            if members and scheme.account_id and scheme.cost_centre_id:
                self._bank.pay(scheme.account_id, scheme.premium * len(members), scheme)
                self._budgets.charge(scheme.cost_centre_id, scheme.premium * len(members), scheme)
            if len(members) > scheme.places + scheme.extra_places:
                text = f"{scheme.id} had no place for one of its {len(members)} members"
                future.incident("scheme_full", scheme, text, because=[*members, *self._enrolments[scheme.id]])
            if members and len(members) + scheme.paid_vacancies < scheme.min_members:
                enrolled = [future.get(Employee, each.employee_id) for each in self._enrolments[scheme.id]]
                text = f"{scheme.id} lapsed for the {len(members)} members that it had left"
                future.incident("scheme_lapsed", scheme, text, because=enrolled)

    def _members(self, scheme: Scheme) -> list[Employee]:
        future, today = self._future, self._future.today
        members = {
            employee.id: employee
            for employee in self._staff[scheme.automatic_group_id]
            if employee.is_employed(today) and scheme.takes_automatically(employee)
        }
        for enrolment in self._enrolments[scheme.id]:
            employee = future.get(Employee, enrolment.employee_id)
            if enrolment.starts_on > today or not employee.is_employed(today):
                continue
            members[employee.id] = employee
            company_id = future.get(CostCentre, employee.cost_centre_id).company_id
            if employee.weekly_hours < scheme.min_hours or scheme.company_id not in (None, company_id):
                text = f"{employee.id} did not qualify for {scheme.id}, and lost the benefit"
                future.incident("benefit_lost", enrolment, text, because=[employee])
        return list(members.values())
