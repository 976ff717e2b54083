"""Plays the lines of `exchanges.txt` over a task's brief, with no model."""

from thinkingbox.episode.users.guardrails.brief_guardrail import BriefGuardrail


def exchanges(file, verdict, task):
    """The chats of that verdict that fit the task, each as a list of (agent's message, tools, user's message)."""
    lines = [task.brief.opening, *task.brief.sheet]
    facts = {name: value for line in lines for name, value in line.facts.items() if value is not None}
    heading = []
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]").split()
        elif "|" in line and not line.startswith("#") and verdict in heading and task.domain in heading:
            try:
                filled = line.format_map(facts).replace("\\n", "\n")
            except KeyError:
                continue
            yield [[part.strip() for part in turn.split("|")] for turn in filled.split(">>")]


def objection_to(chat, task):
    """The gravest objection in the last turn. A call that meets only a doubt goes through, as it would if repeated."""
    guardrail = BriefGuardrail(task, task.setting.user_tools, "")
    for heard, tools, message in chat:
        guardrail.hear(heard)
        found = []
        for tool in tools.split():
            found.append(guardrail.check_call(tool, "{}"))
            guardrail.note_use(tool, "{}")
        found.append(guardrail.check_message(message))
        guardrail.note_said(message)
    return max(filter(None, found), key=lambda objection: objection.is_certain, default=None)
