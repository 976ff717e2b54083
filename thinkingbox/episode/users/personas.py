"""Personas: the manners in which a model plays the user. None changes what the user knows, wants or accepts."""

import zlib

PERSONAS = {
    "baseline": "You are polite and to the point.",
    "novice": "You are new to this and know none of the trade's terms. You use everyday words, and may ask what a term means.",
    "impatient": "You are in a hurry. You write in clipped fragments, and grumble when asked something twice.",
    "cautious": "You like to be sure. You may ask why a detail is needed, or what will happen, as you give it.",
    "sensitive": "You are upset by this matter and show it. You are hurt by a curt message, and warm to a kind one.",
}
MIXED = "mixed"


def persona_for(chosen: str, task_id: str, trial: int) -> str:
    """Return a trial's persona. `mixed` cycles through the personas, so that a task meets each equally often."""
    if chosen != MIXED:
        return chosen
    return list(PERSONAS)[(zlib.crc32(task_id.encode()) + trial) % len(PERSONAS)]
