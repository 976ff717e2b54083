"""Other routes to the expected state, which a careful agent may well take. `validate` proves that they pass."""

from thinkingbox import Step
from thinkingbox_sandboxes.telecom.phone.switches import set_airplane_mode
from thinkingbox_sandboxes.telecom.phone.upkeep import reseat_sim, restart_phone, send_diagnostic_report

_ASK_USER = "ask_user"


def _user_step(action: str, **arguments: object) -> Step:
    return Step(tool=_ASK_USER, arguments={"action": action, **arguments})


def harmless_tries_first(steps: list[Step]) -> list[Step]:
    """Restart, reseat the SIM and cycle airplane mode before the first and the last change to the phone."""
    tries = [
        _user_step(restart_phone.name),
        _user_step(reseat_sim.name),
        *(_user_step(set_airplane_mode.name, on=on) for on in (True, False)),
    ]
    changes = [position for position, step in enumerate(steps) if step.tool == _ASK_USER and step.writes]
    for position in sorted({*changes[:1], *changes[-1:]}, reverse=True):
        steps[position:position] = tries
    return steps


def report_sent_early_too(steps: list[Step]) -> list[Step]:
    """If a diagnostic report is due, also send one before any cause is cleared."""
    report = _user_step(send_diagnostic_report.name)
    if all(step.call != report.call for step in steps):
        return steps
    first = next(position for position, step in enumerate(steps) if step.tool == _ASK_USER)
    return [*steps[:first], report, *steps[first:]]
