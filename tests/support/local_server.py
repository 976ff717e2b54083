"""A server with a tokenizer, a chat template and a context window, and a model that sees only what they let through.

`drop_oldest` is as Ollama 0.24 was seen to cut, with a window of 512: a growing chat was counted at 279, 340, 425, 478,
478 and 478 tokens, and instructions of 1,588 tokens at 512 in all three wire formats. `halve` follows the source of its
later releases, and `middle_out` the docs of OpenRouter.
"""

import json
import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from tests.support.endpoint import calls, error, replaying, says
from tests.support.wires import Answer, history, instructions

PROBE = "get_parcel_record"
_TOKEN = re.compile(r" ?[A-Za-z]{1,7}|\d{1,3}|\s+|[^\w\s]{1,3}|\w{1,2}")


def drop_oldest(system, messages, window):
    while len(messages) > 1 and len(system) + sum(map(len, messages)) > window:
        messages = messages[1:]
    tokens = [token for part in (system, *messages) for token in part]
    return tokens if len(tokens) <= window else tokens[:4] + tokens[4 - window :]


def halve(system, messages, window):
    kept = drop_oldest(system, messages, window)
    return kept if len(kept) < window else kept[:4] + kept[2 - window // 2 :]


def middle_out(system, messages, window):
    tokens = [token for part in (system, *messages) for token in part]
    return tokens[: window // 2] + tokens[-(window - 100) // 2 :]


def obedient(request, seen):
    """Call the probe's tool when it is there, and otherwise repeat the codes in sight."""
    has_called = any(kind == "call" for kind, _ in history(request))
    if PROBE in json.dumps(request.get("tools", [])) and not has_called:
        return calls((PROBE, {"parcel_id": "P-482"}))
    if "Question:" in seen:
        return says("YES")
    codes = re.findall(r"\b\d{6}\b", seen) if has_called or "check numbers" in seen else []
    return says(" ".join(codes) or "Hello.")


def chatty(request, seen):
    return says("I am happy to help.")


@dataclass
class LocalServer:
    """A stand-in for a local model server, to set as an `Endpoint`'s answer."""

    model: object = obedient
    solutions: dict = field(default_factory=dict)
    """The steps to take in a trial, by the task's opening."""
    window: int = 1_000_000
    cut: object = None
    """How a longer prompt is cut. With none, it is refused as llama.cpp does."""
    counts: str = "all"
    """Which prompt tokens the usage counts: `all`, `uncached` or `none`."""
    shows_tools: bool = True
    thinking: int = 0
    """The tokens of reasoning in each answer. They stay in the prompt until the user writes again."""
    cuts: list = field(default_factory=list)
    """The requests that were cut."""
    _cached: list = field(default_factory=list)

    def __call__(self, request):
        tools = json.dumps(request.get("tools", []) if self.shows_tools else [], ensure_ascii=False)
        system, said = _TOKEN.findall(instructions(request) + tools), history(request)
        last_user = max(place for place, (kind, _) in enumerate(said) if kind == "user")
        messages = [
            [
                "<",
                kind,
                ">",
                *["~"] * (self.thinking if kind == "call" and place > last_user else 0),
                *_TOKEN.findall(str(part)),
            ]
            for place, (kind, part) in enumerate(said)
        ]
        tokens = [token for part in (system, *messages) for token in part]
        if len(tokens) > self.window:
            if not self.cut:
                sizes = f"request ({len(tokens)} tokens) exceeds the available context size ({self.window} tokens)"
                return error(400, f"{sizes}, try increasing it")
            self.cuts.append(request)
            tokens = self.cut(system, messages, self.window)
        is_trial = said[0][1] in self.solutions
        answer = replaying(self.solutions)(request) if is_trial else self.model(request, "".join(tokens))
        shared = takewhile(bool, map(str.__eq__, tokens[:-1], self._cached))
        cached = sum(shared) if self.counts == "uncached" else 0
        self._cached = tokens
        counts = None if self.counts == "none" else (len(tokens) - cached, 0, 20 + self.thinking)
        return replace(answer, tokens=counts) if isinstance(answer, Answer) else answer
