"""Who signs each payment, and whether they may."""

from collections import defaultdict

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.tables import Approver, Delegation, Employee, Payment, StaffPayment, signer_id


class Approvals:
    def __init__(self, future: Future[Terms]) -> None:
        self._future = future
        self._delegations = future.grouped(Delegation, "approver_id")
        self._signed: defaultdict[tuple[str, int], list[Payment]] = defaultdict(list)

    def sign(self, payment: Payment) -> None:
        if not payment.approver_id:
            return
        for approver_id in self._future.get(Approver, payment.approver_id).signatures(payment.amount):
            self._sign_for(self._future.get(Approver, approver_id), payment)

    def _sign_for(self, approver: Approver, payment: Payment) -> None:
        future, today = self._future, self._future.today
        delegations = self._delegations[approver.id]
        signer = future.get(Approver, signer_id(approver.id, today, delegations))
        employee = future.get(Employee, signer.employee_id)
        if not employee.is_employed(today):
            text = f"{payment.id} waited for {signer.id}, who did not work here"
            future.incident("unsigned", payment, text, because=[employee, *delegations])
        if isinstance(payment, StaffPayment) and payment.employee_id in (approver.employee_id, signer.employee_id):
            payee = future.get(Employee, payment.employee_id)
            future.incident(
                "own_payment", payment, f"{payee.id} was to approve their own {payment.id}", because=[payee]
            )
        if payment.amount > signer.item_limit:
            future.incident("item_limit", payment, f"{payment.id} was more than {signer.id} may sign")
            return
        this_week = self._signed[signer.id, today.isocalendar().week]
        if this_week and this_week[-1] is payment:
            return  # A countersigner who stands in for the approver signs once.
        this_week.append(payment)
        if sum(each.amount for each in this_week) > signer.weekly_limit:
            future.incident(
                "weekly_limit", signer, f"{payment.id} passed {signer.id}'s weekly limit", because=this_week
            )
