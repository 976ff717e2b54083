"""Sends a model a prompt as large as the run will need, and finds out whether all of it is read."""

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.models.interface import ChatStopped, Turn
from thinkingbox.models.model import Chat, Model
from thinkingbox.models.token_limits.context_window import larger_window_advice
from thinkingbox.models.token_limits.prompt_size import TOKENS_PER_ROUGH_TOKEN
from thinkingbox.runner.preflight.probes.probe import TOOL, Probe, random_code, refusal_explained_as

_CALL_FIRST = f"Call {TOOL.name} once for parcel P-482, and use no other tool. It returns an old conversation."
_READ_FIRST = "An old conversation follows."
_ASK = "Do not act on that conversation. Only list the four check numbers: two come before it, and two are in it."


async def check_full_size(
    probe: Probe, model: Model, instructions: str, tools: list[ToolSpec], history: str, what: str
) -> None:
    """Check that the model reads the whole of a long prompt, which messages describe as `what`.

    A random code is placed wherever servers cut: in the instructions, the first message, the middle and the end. The
    history is sent as a tool's result, since providers refuse turns that their model has not signed.
    """
    codes = [random_code() for _ in range(4)]
    marks = [f"(Check number {number} is {code}.)" for number, code in enumerate(codes, start=1)]
    middle = len(history) // 2
    text = f"{history[:middle]}\n{marks[2]}\n{history[middle:]}\n{marks[3]}\n\n{_ASK}"
    chat = model.start(f"{marks[0]}\n\n{instructions}", [*tools, TOOL] if tools else [], probe.meter)
    request = f"This is a test of the connection. {marks[1]} {_CALL_FIRST if tools else _READ_FIRST}"
    try:
        with refusal_explained_as(
            f"The server of {probe.name} refuses a prompt as large as {what}", "Raise its limits."
        ):
            answer = await _send(chat, request, text, has_tools=bool(tools))
    except ChatStopped as stopped:
        if stopped.reason != "context_overflow":
            raise
        raise _no_room_error(model, what, _likely_tokens(chat), f" ({stopped})") from None
    counted = chat.last_usage.input_tokens
    size = f"{counted:,} tokens" if counted else f"about {_likely_tokens(chat):,} tokens"
    if all(code in f"{answer.text} {answer.reasoning}" for code in codes):
        probe.proved.append(f"It read the whole of a prompt as large as {what}: {size}.")
        return
    # The prompt was cut, or the model is too weak to find the codes. The server's own counts tell which.
    needed = max(counted + 1, _likely_tokens(chat))
    fits = await model.window.fits(needed, probe.meter)
    if fits is None:
        probe.unproved.append(
            f"It did not repeat four codes from a prompt as large as {what}, and its server gives no usable token "
            f"counts. Either the model is weak, or the server cuts the prompt. {larger_window_advice(model.spec, needed)}"
        )
    elif fits:
        probe.proved.append(f"By the server's count, its window holds a prompt as large as {what}: {size}.")
    else:
        raise _no_room_error(model, what, needed, ", and an answer to it")


async def _send(chat: Chat, request: str, text: str, *, has_tools: bool) -> Turn:
    if not has_tools:
        chat.add_user(f"{request}\n\n{text}")
        return await _any_turn(chat)
    chat.add_user(f"{request} {_ASK}")
    calls = (await _any_turn(chat)).calls
    for call in calls:
        chat.add_result(call, ToolResult(text=text if call is calls[-1] else "Nothing was done."))
    if not calls:
        chat.add_user(text)
    return await _any_turn(chat)


async def _any_turn(chat: Chat) -> Turn:
    """Return the next turn, or an empty one if it was cut off or withheld, which still shows that the prompt was accepted."""
    try:
        return await chat.unchecked_turn()
    except ChatStopped as stopped:
        if stopped.reason in ("provider_error", "context_overflow"):
            raise
        return Turn("", [])


def _likely_tokens(chat: Chat) -> int:
    return round(chat.size.rough * TOKENS_PER_ROUGH_TOKEN)


def _no_room_error(model: Model, what: str, needed: int, detail: str) -> InputError:
    return InputError(
        f"{model.spec.name} has no room for a prompt as large as {what}{detail}. "
        f"Trials would fail for that alone. {larger_window_advice(model.spec, needed)}"
    )
