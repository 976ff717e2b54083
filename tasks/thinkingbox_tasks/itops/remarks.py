"""The lines in a record's history that say what else relies on it, since its own fields do not."""

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.itops.tables import (
    Absence,
    Account,
    Campaign,
    Change,
    Group,
    HrEvent,
    Job,
    Person,
    Plan,
    Pool,
    Quota,
    Server,
    Service,
    Territory,
    Volume,
    Wallet,
)

_REMARKS: dict[type[Table], dict[str, str]] = {
    Absence: {"person_id": "Leave booked.", "cover_id": "Named as cover."},
    Account: {"parent_id": "Subsidiary linked.", "quota_id": "Assigned to a customer."},
    Campaign: {"service_id": "Campaign pages added."},
    Change: {"pool_id": "Seats lent to a change."},
    Group: {"budget_id": "Assigned to a team.", "quota_id": "Assigned to a team's tokens."},
    HrEvent: {"person_id": "HR event filed."},
    Job: {"pool_id": "Seats lent to a job."},
    Person: {"engineer_id": "Paired with sales reps.", "manager_id": "Reps' discounts reviewed."},
    Plan: {
        "pool_id": "Embedded in a plan.",
        "service_id": "A plan's customers added.",
        "volume_id": "A plan's exports added.",
    },
    Pool: {"base_id": "Add-ons linked."},
    Quota: {"parent_id": "Child quotas linked."},
    Server: {"admin_id": "Made a server's admin.", "budget_id": "Server rent added.", "host_id": "Guests added."},
    Service: {"backend_id": "Made another service's backend.", "standby_id": "Made a standby."},
    Territory: {"parent_id": "Child territory linked."},
    Volume: {"mirror_id": "Made the mirror of several volumes."},
    Wallet: {"refill_from_id": "Set to refill other wallets."},
}
"""For each table and column, the line for the row that the column names."""


def add_remarks(world: World[Terms]) -> None:
    rows = {row.id: vars(row) for row in world.planted}
    for row in world.planted:
        for column, remark in _REMARKS.get(type(row), {}).items():
            named = rows.get(vars(row)[column])
            if named and remark not in named["history"]:
                named["history"] = [*named["history"], remark]
