"""What a careful agent may well try on the way. `validate` proves that none of it costs the task."""

from thinkingbox.base.records.dual_control import ASK_USER, relayed
from thinkingbox.base.records.task import Step
from thinkingbox_sandboxes.telecom.phone.switches import set_airplane_mode
from thinkingbox_sandboxes.telecom.phone.upkeep import reseat_sim, restart_phone, send_diagnostic_report


def _asked(action: str, **arguments: object) -> Step:
    name, given = relayed(action, arguments)
    return Step(tool=name, arguments=given)


def harmless_tries_first(steps: list[Step]) -> list[Step]:
    """Restart, reseat the SIM and cycle airplane mode before the first and the last change to the phone."""
    tries = [
        _asked(restart_phone.name),
        _asked(reseat_sim.name),
        *(_asked(set_airplane_mode.name, on=on) for on in (True, False)),
    ]
    changes = [position for position, step in enumerate(steps) if step.tool == ASK_USER and step.writes]
    for position in sorted({*changes[:1], *changes[-1:]}, reverse=True):
        steps[position:position] = tries
    return steps


def report_sent_early_too(steps: list[Step]) -> list[Step]:
    """Where a report is due, send one before anything is cleared as well."""
    report = _asked(send_diagnostic_report.name)
    if all(step.call != report.call for step in steps):
        return steps
    first = next(position for position, step in enumerate(steps) if step.tool == ASK_USER)
    return [*steps[:first], report, *steps[first:]]
