"""Finds the call behind each write of a server that writes after it has answered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from thinkingbox.base.records.effects import NEW_ROW, Effect
from thinkingbox.base.records.serialization import canonical
from thinkingbox.suites.folder.task_files.call_playback import Attempt
from thinkingbox.suites.folder.task_files.unstable_values import Masked


def with_late_writes_placed(masked: Masked, cut_short: Sequence[Masked]) -> Attempt:
    """When a write is seen is down to chance, and must not shape the task. Which calls it takes is not.

    `cut_short` has an attempt that stopped before each call.
    """
    attempt = masked.attempt
    calls = [place for place, taken in enumerate(attempt.taken) if taken.step.tool]
    states = [*cut_short, masked]
    marks = [Counter(map(_mark, state.effects)) for state in states]
    end = len(attempt.taken)
    seen_at = [place for place, taken in enumerate(attempt.taken) for _ in taken.effects]
    seen_at += [end] * len(attempt.at_the_end)
    placed: dict[int, list[Effect]] = {place: [] for place in range(end + 1)}
    count = Counter[str]()
    for effect, mark, seen in zip(attempt.effects, map(_mark, masked.effects), seen_at, strict=True):
        count[mark] += 1
        needed = next(number for number, found in enumerate(marks) if found[mark] >= count[mark])
        # What a server writes with no call at all stays where it was seen.
        placed[min(seen, calls[needed - 1]) if needed else seen].append(effect)
    taken = list(attempt.taken)
    for number, place in enumerate(calls):
        writes = states[number].state != states[number + 1].state
        taken[place] = replace(taken[place], effects=placed[place], writes=writes)
    return replace(attempt, taken=taken, at_the_end=placed[end])


def _mark(effect: Effect) -> str:
    """What tells a changed row in one attempt from the same row in another."""
    return canonical([effect.table, effect.action, effect.after if NEW_ROW in effect.key else effect.key])
