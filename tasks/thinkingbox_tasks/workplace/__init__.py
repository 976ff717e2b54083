"""The workplace domain: the IT and HR desk of Ostrander Vale."""

from datetime import UTC, datetime

from thinkingbox import Domain
from thinkingbox_sandboxes.workplace import sandbox
from thinkingbox_tasks.shared.tickets import ticket_opened_first
from thinkingbox_tasks.workplace.planting.background import populate
from thinkingbox_tasks.workplace.procedure import serve
from thinkingbox_tasks.workplace.procedure.demos import guide
from thinkingbox_tasks.workplace.scenarios import (
    access,
    engagements,
    equipment,
    expenses,
    home,
    leave,
    people,
    training,
)

domain = Domain(
    sandbox=sandbox,
    procedure=serve,
    modules=[access, engagements, equipment, expenses, home, leave, people, training],
    populate=populate,
    epoch=datetime(2027, 5, 31, 12, tzinfo=UTC),
    held_out=[
        access.set_delegate,
        engagements.close_engagement,
        expenses.claim_mileage,
        leave.sick_on_leave,
        people.transfer,
    ],
    routes=[ticket_opened_first],
    demos=guide,
)
