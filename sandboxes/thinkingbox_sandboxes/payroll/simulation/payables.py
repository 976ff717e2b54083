"""Every payment outside the pay runs, and receipts, with the holds, credits and limits that bear on them."""

from collections import defaultdict
from datetime import date

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.simulation.approvals import Approvals
from thinkingbox_sandboxes.payroll.simulation.bank import Bank
from thinkingbox_sandboxes.payroll.simulation.budgets import Budgets
from thinkingbox_sandboxes.payroll.simulation.holds import hold_on
from thinkingbox_sandboxes.payroll.tables import (
    COSTS,
    Bill,
    BlanketOrder,
    Card,
    Cost,
    CostCentre,
    CreditNote,
    Employee,
    Payment,
    PurchaseOrder,
    Receipt,
    Subscription,
    Vendor,
    VendorPayment,
)


class Payables:
    def __init__(self, future: Future[Terms], bank: Bank, budgets: Budgets) -> None:
        self._future = future
        self._bank = bank
        self._budgets = budgets
        self._approvals = Approvals(future)
        self._credits = future.grouped(CreditNote, "vendor_id")
        self._receipts_on = future.grouped(Receipt, "due_on")
        self._orders_under = future.grouped(PurchaseOrder, "blanket_id")
        self._drawn_by: defaultdict[str, list[Table]] = defaultdict(list)
        """The costs that have drawn on each card, blanket order and credit note."""
        self._due: defaultdict[date, list[Cost]] = defaultdict(list)
        for table in COSTS:
            for cost in future.all(table):
                for day in cost.days(future.end):
                    self._due[day].append(cost)
        for bill in future.all(Bill):
            if bill.status == "open" and bill.pay_on > bill.due_on:
                future.incident("overdue", bill, f"{bill.id} fell due, and was not to be paid yet", on=bill.due_on)

    def run_day(self) -> None:
        for cost in self._due[self._future.today]:
            if isinstance(cost, Subscription):
                self._charge_card(cost)
            elif isinstance(cost, Payment) and not (isinstance(cost, VendorPayment) and self._is_stopped(cost)):
                self._pay(cost)
        for receipt in self._receipts_on[self._future.today]:
            self._receive(receipt)

    def _company_of(self, row: Cost | Employee) -> str:
        return self._future.get(CostCentre, row.cost_centre_id).company_id

    def _is_stopped(self, payment: VendorPayment) -> bool:
        future = self._future
        held = hold_on(future, payment.vendor_id)
        if held is None or held.held_until is None:
            return False
        is_disputed = held.id == payment.vendor_id and held.in_dispute_with_id == self._company_of(payment)
        if payment.ignores_hold:
            if is_disputed:
                future.incident("paid_in_dispute", payment, f"{payment.id} paid {held.id} during the dispute")
            return False
        if is_disputed:
            self._due[held.held_until].append(payment)
        else:
            future.incident("stopped", payment, f"the hold on {held.id} stopped {payment.id}", because=[held])
        return True

    def _pay(self, payment: Payment) -> None:
        self._approvals.sign(payment)
        amount = self._after_credits(payment) if isinstance(payment, Bill) else payment.amount
        self._bank.pay(payment.account_id, amount, payment)
        self._budgets.charge(payment.cost_centre_id, amount, payment)
        if isinstance(payment, VendorPayment) and payment.blanket_id:
            self._draw(payment.blanket_id, amount, payment)
        if not payment.every_weeks:
            payment.status = "paid"

    def _draw(self, blanket_id: str, amount: int, payment: Payment) -> None:
        blanket = self._future.get(BlanketOrder, blanket_id)
        blanket.drawn += amount
        self._drawn_by[blanket.id].append(payment)
        if blanket.drawn > blanket.value + blanket.extension:
            text = f"{payment.id} found too little left on {blanket.id}"
            self._future.incident("blanket_used_up", blanket, text, because=self._drawn_by[blanket.id])
        if blanket.part_of_id:
            self._draw(blanket.part_of_id, amount, payment)

    def _after_credits(self, bill: Bill) -> int:
        amount = bill.amount
        if bill.discount_until and self._future.today <= bill.discount_until:
            amount -= bill.discount
        for credit in self._credits[bill.vendor_id]:
            if credit.kept_for_id in (None, bill.id):
                used = min(credit.amount, amount)
                credit.amount -= used
                amount -= used
                self._bank.involved[bill.account_id] += self._drawn_by[credit.id]
                self._drawn_by[credit.id].append(bill)
        return amount

    def _charge_card(self, subscription: Subscription) -> None:
        future = self._future
        card = future.get(Card, subscription.card_id)
        holder = future.get(Employee, card.holder_id)
        if not holder.is_employed(future.today) or self._company_of(holder) != card.company_id:
            text = f"{subscription.id} was declined, as the holder of {card.id} had gone"
            future.incident("card_stopped", subscription, text, because=[holder])
            return
        for limited in [card, future.get(Card, card.main_card_id)] if card.main_card_id else [card]:
            limited.limit_left -= subscription.amount
            self._drawn_by[limited.id].append(subscription)
            if limited.limit_left < 0:
                text = f"{subscription.id} passed the limit of {limited.id}"
                future.incident("card_limit", limited, text, because=self._drawn_by[limited.id])
        self._bank.pay(card.account_id, subscription.amount, subscription)
        self._budgets.charge(subscription.cost_centre_id, subscription.amount, subscription)

    def _receive(self, receipt: Receipt) -> None:
        future = self._future
        if receipt.vendor_id:
            vendor = future.get(Vendor, receipt.vendor_id)
            if vendor.held_until and vendor.is_held(future.today):
                self._bank.involved[receipt.account_id].append(vendor)
                self._receipts_on[vendor.held_until].append(receipt)
                return
        if receipt.blanket_id:
            blanket = future.get(BlanketOrder, receipt.blanket_id)
            if blanket.drawn < blanket.rebate_target:
                self._bank.involved[receipt.account_id] += self._orders_under[blanket.id]
                return
        self._bank.receive(receipt.account_id, receipt.amount, receipt)
