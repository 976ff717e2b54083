"""What one model's endpoint demands of a request, as known from its name or learned from its refusals."""

from dataclasses import dataclass, field

from thinkingbox.models.providers.catalog import family_of, provider_of
from thinkingbox.models.providers.quirk_patterns import Quirk
from thinkingbox.models.token_limits.output_limit import LearnedLimit


@dataclass
class Quirks:
    """All the chats with one model share this, so each demand is learned once. Nothing is ever unlearned."""

    learned: frozenset[Quirk] = frozenset()
    refused_fields: frozenset[str] = frozenset()
    """Fields of the model's own turns that the endpoint does not take back."""
    refused_defaults: frozenset[str] = frozenset()
    """The paths of settings that the harness added, and can do without."""
    output_limit: LearnedLimit = field(default_factory=LearnedLimit)

    @property
    def count(self) -> int:
        return len(self.learned) + len(self.refused_fields) + len(self.refused_defaults)

    @property
    def refused_settings(self) -> frozenset[str]:
        """The refused defaults that asked for readable reasoning. A cache key is part of the prompt, and no setting."""
        return self.refused_defaults - {"prompt_cache_key"}

    def warnings(self, model: str) -> set[str]:
        """Describe the changes that may bear on a score or on what is stored."""
        changes = [f"does not take {name} back, so its history went without" for name in self.refused_fields]
        for path in self.refused_settings:
            changes.append(f"refuses {path}, so its reasoning may be missing from the transcripts")
        if Quirk.NO_SYSTEM_ROLE in self.learned:
            changes.append("refuses a system message, so its instructions went into the first user message")
        return {f"{model} {change}." for change in changes}


def known_of(model: str) -> frozenset[Quirk]:
    """Return what a model's name and wire format tell of its demands. An unknown model gets OpenAI's rules for tools."""
    family, wire = family_of(model), provider_of(model).wire
    # Chat templates differ too much to wait for a refusal: some garble two user messages in a row without a word.
    known = {Quirk.ALTERNATING_ROLES} if wire == "chat" else set()
    if family == "gemini":
        known.add(Quirk.GEMINI_TOOLS)
    elif family == "claude" or wire == "messages":
        known.add(Quirk.CLAUDE_TOOLS)
    if family == "gpt" or (family is None and wire != "messages"):
        known.add(Quirk.OPENAI_TOOLS)
    return frozenset(known)
