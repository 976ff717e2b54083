"""The identity check. No tool reads a support code, so an agent can get it only from the user."""

from dataclasses import dataclass

from thinkingbox import AnyId, Db, tool
from thinkingbox_sandboxes.shared.base import Shared


class Credential(Shared, table=True):
    prefix = "CRED"
    person_id: AnyId
    support_code: str


@dataclass(frozen=True)
class Contact:
    """What a search for people shows of each."""

    id: str
    name: str
    email: str


@dataclass(frozen=True)
class Verification:
    person_id: str
    verified: bool


@tool()
def verify_identity(db: Db, person_id: str, support_code: str) -> Verification:
    """Check the six-digit support code that the user gives against the account with this id."""
    db.require_any(person_id)
    digits = "".join(filter(str.isalnum, support_code))
    return Verification(person_id, bool(db.find(Credential, person_id=person_id, support_code=digits)))
