"""The histories of payroll records: everyday remarks, and a line for each use of a record that it does not show itself."""

from collections.abc import Sequence

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.payroll.tables import (
    Account,
    Approver,
    Bill,
    BlanketOrder,
    Budget,
    Card,
    Contract,
    CostCentre,
    Delegation,
    Employee,
    PurchaseOrder,
    Scheme,
    Sweep,
    Transfer,
    Vendor,
)
from thinkingbox_tasks.shared.clutter import add_histories

_STAFF = ("d.szabo", "h.ormsby", "k.valdez", "n.balogun", "r.winslow")
_HISTORY: dict[type[Table], Sequence[str]] = {
    Account: ("Reconciled to the statement.", "Signatories confirmed.", "Bank charges queried and refunded."),
    Bill: ("Scanned copy attached.", "Matched to the delivery note.", "Tax checked."),
    Budget: ("Reviewed with its holder.", "Forecast submitted."),
    Contract: ("Signed copy filed.", "Price review noted."),
    Employee: ("Address updated.", "Payslips go by email.", "Emergency contact confirmed."),
    PurchaseOrder: ("Acknowledged by the vendor.", "Three quotes are on file."),
    Scheme: ("Booklet reissued.", "Broker's review held."),
    Vendor: ("Bank details confirmed by phone.", "Statement agreed.", "Insurance certificate filed."),
}
_NOTED_ON_TARGET: dict[type[Table], dict[str, str]] = {
    Account: {"covered_by_id": "Now covers another account."},
    Approver: {"countersigner_id": "Countersigns for colleagues."},
    BlanketOrder: {"part_of_id": "Other blanket orders joined it."},
    Budget: {"match_budget_id": "Pledged as a grant's match."},
    Card: {"account_id": "Card mandate signed.", "main_card_id": "Extra cards issued on it."},
    CostCentre: {"recharged_to_id": "Takes a recharge from another centre."},
    Delegation: {"delegate_id": "Agreed to stand in for a colleague."},
    Scheme: {"account_id": "Benefit premium mandate signed.", "automatic_group_id": "Automatic enrolment agreed."},
    Sweep: {"from_id": "Sweep agreed."},
    Transfer: {"from_id": "Transfer out set up."},
    Vendor: {"factor_id": "Collects for other vendors."},
}
"""For each column that holds a link, the line in the history of the record to which it points."""


def dress(world: World[Terms]) -> None:
    rows = {row.id: row for row in world.planted}
    for row in rows.values():
        for column, line in _NOTED_ON_TARGET.get(type(row), {}).items():
            if vars(row)[column]:
                _note(rows[vars(row)[column]], line)
        if isinstance(row, CostCentre) and row.recharged_to_id:
            _note(rows[vars(rows[row.recharged_to_id])["budget_id"]], "One of its centres takes a recharge.")
    add_histories(world, _STAFF, _HISTORY)


def _note(row: Table, line: str) -> None:
    if line not in vars(row)["history"]:
        vars(row)["history"] = [*vars(row)["history"], line]
