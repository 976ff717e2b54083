"""The settings that Anthropic and OpenAI refuse, model by model, in the words of their docs and of public reports."""

from typing import NamedTuple

from tests.support.endpoint import Http

UP_TO_HIGH = ("low", "medium", "high")
EVERY_EFFORT = (*UP_TO_HIGH, "xhigh", "max")


class Rules(NamedTuple):
    thinking_types: tuple
    efforts: tuple
    most_tokens: int
    thinks_unasked: bool = False
    samples: bool = False
    """Whether the model accepts `temperature`, `top_p` and `top_k`."""


CLAUDES = {
    "claude-fable-5-1": Rules(("adaptive",), EVERY_EFFORT, 128_000, True),
    "claude-opus-5-5": Rules(("adaptive",), EVERY_EFFORT, 128_000, True),
    "claude-sonnet-5-5": Rules(("adaptive", "between_tools"), EVERY_EFFORT, 128_000, True),
    "claude-haiku-5-5": Rules(("adaptive", "disabled"), EVERY_EFFORT, 128_000, True),
    "claude-opus-5": Rules(("adaptive", "disabled"), EVERY_EFFORT, 128_000, True),
    "claude-opus-4-8": Rules(("adaptive", "disabled"), EVERY_EFFORT, 128_000),
    "claude-sonnet-4-6": Rules(("adaptive", "enabled", "disabled"), (*UP_TO_HIGH, "max"), 128_000, samples=True),
    "claude-opus-4-5-20251101": Rules(("enabled", "disabled"), UP_TO_HIGH, 64_000, samples=True),
    "claude-haiku-4-5": Rules(("enabled", "disabled"), (), 64_000, samples=True),
    "claude-sonnet-4-20250514": Rules(("enabled", "disabled"), (), 64_000, samples=True),
    "claude-opus-4-1-20250805": Rules(("enabled", "disabled"), (), 32_000, samples=True),
}
_FIELDS_OF_THINKING = {"adaptive": {"type", "display"}, "enabled": {"type", "display", "budget_tokens"}}


def invalid(message):
    return Http(400, {"type": "error", "error": {"type": "invalid_request_error", "message": message}})


def anthropic_objection(request, model):
    from anthropic.types.message_create_params import MessageCreateParamsStreaming

    rules, thinking = CLAUDES[model], request.get("thinking", {})
    kind, effort, limit = thinking.get("type"), request.get("output_config", {}).get("effort"), request["max_tokens"]
    sampling = sorted(request.keys() & {"temperature", "top_p", "top_k"})
    extra = request.keys() - {*MessageCreateParamsStreaming.__annotations__, *sampling}
    extra |= thinking.keys() - _FIELDS_OF_THINKING.get(kind, {"type"})
    if extra:
        return f"{min(extra)}: Extra inputs are not permitted"
    if "thinking" in request and kind not in rules.thinking_types:
        return f'"thinking.type.{kind}" is not supported for this model.'
    if effort and effort not in rules.efforts:
        return f"This model does not support effort level '{effort}'."
    if limit > rules.most_tokens:
        return f"max_tokens: {limit} > {rules.most_tokens}, which is the maximum allowed number of output tokens for {model}"
    if kind == "enabled" and not 1024 <= thinking.get("budget_tokens", 0) < limit:
        return "`max_tokens` must be greater than `thinking.budget_tokens`, which must be 1024 or more"
    if sampling and not rules.samples:
        return f"`{sampling[0]}` is deprecated for this model."
    if kind in ("enabled", "adaptive") and (request.get("temperature", 1) != 1 or request.get("top_p", 1) < 0.95):
        return "`temperature` may only be set to 1, and `top_p` to 0.95 or more, when thinking is enabled."
    return None


def openai_objection(request):
    """Return why the Responses API would refuse this request for a reasoning model, if it would."""
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
    from openai.types.shared_params import Reasoning

    reasoning = request.get("reasoning", {})
    extra = request.keys() - ResponseCreateParamsStreaming.__annotations__.keys()
    extra |= reasoning.keys() - Reasoning.__annotations__.keys()
    if extra:
        return f"Unknown parameter: '{min(extra)}'."
    sampling = sorted(request.keys() & {"temperature", "top_p"})
    if sampling and reasoning.get("effort") != "none":
        return f"Unsupported parameter: '{sampling[0]}' is not supported with this model."
    return None


def enforce(endpoint, objection):
    """Make the stand-in refuse what `objection` finds fault with. Return the list that its refusals are added to."""
    refused, otherwise = [], endpoint.answer

    def answer(request):
        message = objection(request)
        if message is None:
            return otherwise(request)
        refused.append(message)
        return invalid(message)

    endpoint.answer = answer
    return refused
