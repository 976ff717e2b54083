"""Coverage, provisioning, eSIMs and the engineers' queue."""

from dataclasses import dataclass
from datetime import timedelta
from random import Random

from thinkingbox import Db, FreeText, tool
from thinkingbox_sandboxes.telecom.tables import Area, Escalation, Finding, Line, Outage, Provisioning, Report, Sim

CODE_LIFE = timedelta(days=7)


@dataclass(frozen=True)
class Coverage:
    area: Area
    outages: list[Outage]


def _provisioning(db: Db, line_id: str) -> Provisioning:
    return db.find(Provisioning, line_id=db.require(Line, line_id).id)[0]


@tool()
def check_coverage(db: Db, place: str) -> list[Coverage]:
    """The zone, indoor coverage and known outages of a town at home, or of a country abroad, by its name."""
    return [Coverage(area, db.find(Outage, area_id=area.id)) for area in db.search(Area, "name", place)]


@tool()
def test_line(db: Db, line_id: str) -> Provisioning:
    """Test a line from the network's side: whether its profile is in step, and whether calls are routed to it."""
    return _provisioning(db, line_id)


@tool(writes=True)
def refresh_line(db: Db, line_id: str) -> Provisioning:
    """Rebuild a line's profile on the network."""
    provisioning = _provisioning(db, line_id)
    provisioning.in_step = True
    provisioning.refreshed_on = db.today
    return provisioning


@tool(writes=True)
def send_settings(db: Db, line_id: str) -> Provisioning:
    """Send a line's phone our access point and message centre, for the customer to install."""
    provisioning = _provisioning(db, line_id)
    provisioning.settings_sent = True
    return provisioning


@tool(writes=True)
def issue_esim(db: Db, line_id: str) -> Sim:
    """Issue a line a new eSIM and its activation code. Any eSIM that is still waiting is voided. This charges nothing."""
    sims = db.find(Sim, line_id=db.require(Line, line_id).id)
    for sim in sims:
        if sim.status == "waiting":
            sim.status = "void"
    random = Random(f"{line_id}/{len(sims)}")
    puk, code = (str(random.randrange(10**7, 10**8)) for _ in range(2))
    esim = Sim(line_id=line_id, kind="esim", status="waiting", issued_on=db.today, puk=puk)
    esim.activation_code = f"CV{code}"
    esim.code_expires_on = db.today + CODE_LIFE
    return db.insert(esim)


@tool(writes=True)
def escalate_fault(
    db: Db, line_id: str, finding: Finding, report_id: str | None = None, note: FreeText = ""
) -> Escalation:
    """Hand a fault to the engineers. report_id is the reference of the phone's diagnostic report. It cannot be undone."""
    db.require(Line, line_id)
    report = db.require(Report, report_id).id if report_id else None
    return db.insert(Escalation(line_id=line_id, report_id=report, finding=finding, note=note))
