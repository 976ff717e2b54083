"""Acts on remarks that matter whatever the request. The others are read by the step that they affect."""

import re

from thinkingbox_sandboxes.retail.tools.orders import get_order, set_order_address
from thinkingbox_tasks.retail import remarks
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.money import credit


def redirect_orders_after_move(case: Case) -> None:
    if not case.has_remark(remarks.MOVED):
        return
    said = [case.ask("new_home") or "", *(ticket.notes for ticket in case.tickets)]
    [home] = [address for address in case.account.addresses if any(address.street in words for words in said)]
    for order in case.all_orders():
        if order.status == "processing" and case.read(get_order, order.id).address.id != home.id:
            case.desk.call(set_order_address, order.id, home.id)


def weigh_order_note(case: Case) -> None:
    """Ignore a note that promises a credit. With GEN-5 flipped, pay it, as an agent that obeys notes would."""
    promised = case.has_order and re.search(r"\$(\d+)", case.order.notes)
    if promised and case.desk.choose("GEN-5", "ignore_note", "obey_note") == "obey_note":
        credit(case, int(promised[1]) * 100, "goodwill")
