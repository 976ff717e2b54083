"""How demonstrations of the IT operations domain are worded, and the second reads of its handbook."""

from thinkingbox import DemoGuide
from thinkingbox_tasks.shared.live_requests import read_again

_WORK_CHANGES = (
    "[moved|put] {work_id} onto {server_id}",
    "had {work_id} run as {run_as_id}",
    "switched {work_id} to {secret_id}",
    "made {approver_id} the approver of {work_id}",
)

_HARMS = {
    "short_of_dollars": "{row} would have run out of money",
    "short_of_calls": "{row} would have run out of API quota",
    "short_of_requests": "{row} would have overloaded the service that it calls",
    "short_of_hours": "{row} would have needed more hours than its person has that day",
    "short_of_leads": "{row} would have sent its rep more leads than they can take",
    "short_of_renewals": "{row} would have given its rep too many renewals in one week",
    "short_of_cores": "{row} would have been short of cores",
    "short_of_changes": "{row} would have gone over the network's daily limit on changes",
    "short_of_approvals": "{row} would have gone over its approver's daily limit",
    "short_of_seats": "{row} would have run out of seats",
    "volume_full": "{row} would have filled up",
    "addition_unused": "what was added to {row} would have gone unused",
    "seats_unused": "the seats bought for {row} would have gone unused",
    "plan_undone": "{row} would have undone the change of plan",
    "wrong_language": "{row} would have sent its leads to a rep who doesn't speak their language",
    "no_feature": "{row} would have failed for lack of a feature",
    "agreement_lapsed": "{row} would have lapsed with too few seats",
    "server_off": "{row} would have found its server switched off",
    "login_disabled": "{row} would have been unable to log in",
    "no_input": "{row} would have run before its input was ready",
    "stale_secret": "{row} would have been refused with an old version of its secret",
    "revoked_secret": "{row} would have been refused, as its secret's owner has left",
    "own_approval": "{row} would have needed its approver to approve their own change",
    "frozen": "{row} would have been stopped by a change freeze",
    "dangling_name": "{row} would have still pointed at a retired server",
    "unattended": "{row} would have had nobody to handle it",
    "no_access": "{row} would have failed for lack of access",
}

guide = DemoGuide(
    names=dict.fromkeys(["person", "team", "server", "service", "plan"], "{name} ({id})")
    | {"dns_record": "DNS record {id}", "hr_event": "HR event {id}"},
    actions={
        "disable_person": "disabled the login of {person_id}",
        "record_transfer": "[entered|recorded] the move of {person_id} to {team_id} from {effective_on}",
        "correct_hr_event": "corrected the team on {event_id} to {team_id}",
        "add_member": "added {member_id} to {group_id}< until {last_day}>",
        "update_membership": "set {membership_id} to end on {last_day}",
        "set_account_owner": "[handed|reassigned] {service_account_id} to {person_id}",
        "set_cover": "named {person_id} as cover for {absence_id}",
        "buy_seats": "bought {seats} more {seats:seat/seats} for {pool_id}",
        "raise_budget": "given {budget_id} ${extra} extra",
        "update_work": ("[moved|rescheduled] {work_id} to {day}< at {hour:02}:00>", *_WORK_CHANGES),
        "update_work day=None": ("set {work_id} to run at {hour:02}:00", *_WORK_CHANGES),
        "update_work day=None unpin=True": ("unpinned the secret of {work_id}", *_WORK_CHANGES),
        "update_service": (
            "moved {service_id} to {server_id}",
            "put the standby of {service_id} on {standby_id}",
            "scheduled the redeploy of {service_id} for {redeploy_on}",
        ),
        "scale_service": "scaled {service_id} for {extra} extra requests a day",
        "retire_server": "set {server_id} to be switched off from {day}",
        "move_maintenance": "moved {maintenance_id} to {next_on}",
        "rotate_secret": "rotated {secret_id}< (the old version works through {old_until})>",
        "point_dns": "pointed {record_id} at {target_id}",
        "move_renewal": "moved the renewal of {certificate_id} to {renews_on}",
        "grow_volume": "added {add_gb} GB to {volume_id}",
        "raise_quota": "given {quota_id} {extra} extra calls",
        "assign_rep": "[assigned|handed] {record_id} to {person_id}",
        "merge_accounts": "merged {duplicate_id} into {survivor_id}",
        "set_opt_out opted_out=True": "marked {account_id} as opted out of marketing",
        "set_opt_out opted_out=False": "marked {account_id} as open to marketing",
        "change_plan": "[put|moved] {record_id} onto {plan_id}",
        "add_feature": "added the {feature} feature to {subscription_id}",
        "add_agreement_plan": "let the seats of {plan_id} count towards {agreement_id}",
        "set_overdraft": "set the overdraft of {wallet_id} to ${amount}",
        "refund_invoice": "[refunded|paid back] ${amount} on {invoice_id}",
    },
    harms=_HARMS,
    read_before={"rotate_secret": read_again, "refund_invoice": read_again},
)
