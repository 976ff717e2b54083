"""Tools for work, services, servers, secrets and names."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.itops.tables import (
    Certificate,
    Change,
    DnsRecord,
    Job,
    Maintenance,
    Quota,
    Secret,
    Server,
    Service,
    Volume,
    Work,
)
from thinkingbox_sandboxes.itops.tools.directory import require_active, require_login
from thinkingbox_sandboxes.shared.changes import Count, require_future

_MAX_ADDED_GB = 1_000


def _require_by(db: Db, day: date, latest: date) -> date:
    if require_future(db, day) > latest:
        raise Refusal(f"It is due by {latest}.")
    return day


@tool(writes=True)
def update_work(
    db: Db,
    work_id: str,
    day: date | None = None,
    hour: Annotated[int, Field(ge=0, le=23)] | None = None,
    server_id: str | None = None,
    run_as_id: str | None = None,
    secret_id: str | None = None,
    unpin: bool | None = None,
    approver_id: str | None = None,
) -> Work:
    """Change a job or a change. It is saved as given. `day`, which is a job's next_on, may be up to due_by. Another secret
    must be for the same system, and is not pinned.
    """
    work = db.require_any(work_id)
    if not isinstance(work, Job | Change):
        raise Refusal(f"{work_id} is neither a job nor a change.")
    if day and isinstance(work, Job):
        work.next_on = _require_by(db, day, work.due_by)
    if day and isinstance(work, Change):
        work.day = _require_by(db, day, work.due_by)
    if hour is not None:
        work.hour = hour
    if server_id:
        work.server_id = db.require(Server, server_id).id
    if run_as_id:
        work.run_as_id = require_login(db, run_as_id).id
    if secret_id:
        secret = db.require(Secret, secret_id)
        if not work.secret_id or secret.system != db.require(Secret, work.secret_id).system:
            raise Refusal(f"{work_id} does not call {secret.system}.")
        work.secret_id = secret.id
    if secret_id or unpin:
        work.pinned_version = None
    if approver_id:
        if not isinstance(work, Change):
            raise Refusal(f"{work_id} is a job, and has no approver.")
        work.approver_id = require_active(db, approver_id).id
    return work


@tool(writes=True)
def update_service(
    db: Db,
    service_id: str,
    server_id: str | None = None,
    standby_id: str | None = None,
    redeploy_on: date | None = None,
) -> Service:
    """Move a service or its standby from tomorrow, or set the day of its redeploy. It is saved as given."""
    service = db.require(Service, service_id)
    if server_id:
        service.server_id = db.require(Server, server_id).id
    if standby_id:
        service.standby_id = db.require(Server, standby_id).id
    if redeploy_on:
        service.redeploy_on = require_future(db, redeploy_on)
    return service


@tool(writes=True)
def scale_service(db: Db, service_id: str, extra: Annotated[int, Field(ge=0)]) -> Service:
    """Set the extra requests that a service takes each day, which may at most double them."""
    service = db.require(Service, service_id)
    if extra > service.requests_a_day:
        raise Refusal(f"{service_id} may take at most {service.requests_a_day} extra requests.")
    service.extra = extra
    return service


@tool(writes=True)
def retire_server(db: Db, server_id: str, day: date) -> Server:
    """Switch a server off for good from a day on. This changes no other record."""
    server = db.require(Server, server_id)
    server.retires_on = require_future(db, day)
    return server


@tool(writes=True)
def move_maintenance(db: Db, maintenance_id: str, next_on: date) -> Maintenance:
    """Move the next day of a server's maintenance, up to due_by. The later days move with it."""
    maintenance = db.require(Maintenance, maintenance_id)
    maintenance.next_on = _require_by(db, next_on, maintenance.due_by)
    return maintenance


@tool(writes=True)
def rotate_secret(db: Db, secret_id: str, old_until: date) -> Secret:
    """Issue a secret's next version. The present one works through old_until, and older ones stop. This is final."""
    rotated = [db.require(Secret, secret_id)]
    for secret in rotated:
        secret.version += 1
        secret.rotated_on = db.today
        secret.old_until = require_future(db, old_until)
        rotated += db.find(Secret, issued_from_id=secret.id)
    return rotated[0]


@tool(writes=True)
def point_dns(db: Db, record_id: str, target_id: str) -> DnsRecord:
    """Point a name at a server or at another name."""
    record, target = db.require(DnsRecord, record_id), db.require_any(target_id)
    end = target
    while isinstance(end, DnsRecord):
        if end.id == record.id:
            raise Refusal(f"{record_id} would lead to itself.")
        end = db.require_any(end.target_id)
    if not isinstance(end, Server):
        raise Refusal(f"{target_id} is neither a server nor a name.")
    record.target_id = target.id
    return record


@tool(writes=True)
def move_renewal(db: Db, certificate_id: str, renews_on: date) -> Certificate:
    """Move a certificate's renewal, up to the day on which it expires."""
    certificate = db.require(Certificate, certificate_id)
    certificate.renews_on = _require_by(db, renews_on, certificate.expires_on)
    return certificate


@tool(writes=True)
def grow_volume(db: Db, volume_id: str, add_gb: Count) -> Volume:
    """Add up to 1,000 GB in all to a volume."""
    volume = db.require(Volume, volume_id)
    if volume.added_gb + add_gb > _MAX_ADDED_GB:
        raise Refusal(f"The desk may add at most {_MAX_ADDED_GB} GB to a volume.")
    volume.added_gb += add_gb
    volume.size_gb += add_gb
    return volume


@tool(writes=True)
def raise_quota(db: Db, quota_id: str, extra: Annotated[int, Field(ge=0)]) -> Quota:
    """Set a quota's extra calls for each period, which may at most double it."""
    quota = db.require(Quota, quota_id)
    if extra > quota.calls:
        raise Refusal(f"{quota_id} may have at most {quota.calls} extra calls.")
    quota.extra = extra
    return quota
