"""The IT and revenue operations domain: the operations desk of Quillon Software."""

from datetime import UTC, datetime

from thinkingbox.live import LiveDomain
from thinkingbox_sandboxes.itops import sandbox, tables
from thinkingbox_tasks.itops.background import dress, populate
from thinkingbox_tasks.itops.demos import guide
from thinkingbox_tasks.itops.requests import merge, move_job, offboard, plan, retire, rotate, team_move, territory

_WORK = ["hour", "server_id", "run_as_id", "secret_id", "pinned_version"]

domain = LiveDomain(
    sandbox=sandbox,
    modules=[offboard, team_move, rotate, retire, move_job, territory, plan, merge],
    populate=populate,
    dress=dress,
    epoch=datetime(2027, 3, 1, 9, tzinfo=UTC),
    adjustable={
        tables.Job: ["next_on", *_WORK],
        tables.Change: ["day", "approver_id", *_WORK],
        tables.Service: ["server_id", "standby_id", "redeploy_on", "extra"],
        tables.Maintenance: ["next_on"],
        tables.Certificate: ["renews_on"],
        tables.Volume: ["size_gb", "added_gb"],
        tables.Budget: ["extra"],
        tables.Quota: ["extra"],
        tables.Pool: ["seats", "bought"],
        tables.Membership: ["last_day"],
        tables.ServiceAccount: ["owner_id"],
        tables.Absence: ["cover_id"],
        tables.Territory: ["rep_id"],
        tables.Campaign: ["rep_id"],
        tables.Account: ["owner_id"],
        tables.Wallet: ["overdraft"],
        tables.Subscription: ["added_features"],
        tables.Agreement: ["plan_ids"],
    },
    insertable=[tables.Membership],
    demos=guide,
)
