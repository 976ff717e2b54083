"""Attributes each write to its call, for a server that writes after it has answered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from thinkingbox.base.records.effects import NEW_ROW_PREFIX, Effect
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.suites.folder.task_files.playback.call_playback import Playback
from thinkingbox.suites.folder.task_files.playback.unstable_values import MaskedPlayback


def with_late_writes_placed(masked: MaskedPlayback, prefixes: Sequence[MaskedPlayback]) -> Playback:
    """Return the playback with each effect moved to the call that causes it.

    The moment at which a write is seen is down to chance, and must not shape the task. `prefixes` has a playback
    that stopped before each call, which shows the calls that each write depends on.
    """
    playback = masked.playback
    calls = [place for place, played in enumerate(playback.played) if played.step.tool]
    states = [*prefixes, masked]
    # `counts[n]` has the writes that the first n calls make.
    counts = [Counter(map(_signature, state.effects)) for state in states]
    end = len(playback.played)
    seen_at = [place for place, played in enumerate(playback.played) for _ in played.effects]
    seen_at += [end] * len(playback.final_effects)
    placed: dict[int, list[Effect]] = {place: [] for place in range(end + 1)}
    so_far = Counter[str]()
    for effect, signature, seen in zip(playback.effects, map(_signature, masked.effects), seen_at, strict=True):
        so_far[signature] += 1
        calls_needed = next(number for number, found in enumerate(counts) if found[signature] >= so_far[signature])
        if calls_needed:
            placed[min(seen, calls[calls_needed - 1])].append(effect)
        else:  # The server makes this write by itself.
            placed[seen].append(effect)
    played = list(playback.played)
    for number, place in enumerate(calls):
        writes = states[number].state != states[number + 1].state
        played[place] = replace(played[place], effects=placed[place], writes=writes)
    return replace(playback, played=played, final_effects=placed[end])


def _signature(effect: Effect) -> str:
    """Return a signature that identifies the same changed row across playbacks."""
    return canonical_json([effect.table, effect.action, effect.after if NEW_ROW_PREFIX in effect.key else effect.key])
