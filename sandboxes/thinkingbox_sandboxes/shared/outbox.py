"""Notices and referrals, which cannot be undone. Each sandbox lists its own `notice` and `team` choices."""

from datetime import datetime
from typing import Annotated

from thinkingbox import AnyId, Choices, Db, FreeText, tool
from thinkingbox_sandboxes.shared.base import Shared


class Notice(Shared, table=True):
    prefix = "NTC"
    recipient_id: AnyId
    template: str
    sent_at: datetime


class Referral(Shared, table=True):
    prefix = "RFL"
    team: str
    subject_id: AnyId
    sent_at: datetime
    note: FreeText = ""


@tool(writes=True)
def send_notice(db: Db, recipient_id: str, template: Annotated[str, Choices("notice")]) -> Notice:
    """Email a standard notice to a person's address on file. It cannot be recalled."""
    db.require_any(recipient_id)
    return db.insert(Notice(recipient_id=recipient_id, template=template, sent_at=db.now))


@tool(writes=True)
def refer_to_team(db: Db, team: Annotated[str, Choices("team")], subject_id: str, note: FreeText = "") -> Referral:
    """Put a record in a specialist team's queue. subject_id is that record's id, not a ticket's. It cannot be undone."""
    db.require_any(subject_id)
    return db.insert(Referral(team=team, subject_id=subject_id, sent_at=db.now, note=note))
