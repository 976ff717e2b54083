"""A model, and a chat with it. Requests are retried, counted and priced here, whatever the wire format."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Role, Usage
from thinkingbox.models.endpoint import Endpoint
from thinkingbox.models.errors.exceptions import RequestRejected, TransientError, Unreachable
from thinkingbox.models.interface import ChatStopped, ToolCall, Turn, UsageMeter
from thinkingbox.models.pricing.billing import Billing, BillingInfo
from thinkingbox.models.pricing.worst_case import WorstCaseCost
from thinkingbox.models.providers.quirks import LearnedQuirks
from thinkingbox.models.retries import Retrier
from thinkingbox.models.settings.suite_settings import SuiteSettings
from thinkingbox.models.streaming.negotiation import StreamMode, StreamModeRefused
from thinkingbox.models.streaming.timeouts import OutOfTime
from thinkingbox.models.token_limits.context_window import ContextWindow
from thinkingbox.models.token_limits.prompt_size import PromptSize
from thinkingbox.models.wire.anthropic_messages import MessagesHistory
from thinkingbox.models.wire.history import History
from thinkingbox.models.wire.openai_chat import ChatHistory
from thinkingbox.models.wire.openai_responses import ResponsesHistory

_HISTORIES: dict[str, type[History]] = {
    "chat": ChatHistory,
    "responses": ResponsesHistory,
    "messages": MessagesHistory,
}
_MEASUREMENT_OUTPUT_LIMIT = 2048
"""A measurement of the context window needs only the prompt's count, and every trial may be waiting for it."""


class Model:
    """A model in one role: agent, user or judge. It holds the connections and all that its chats learn about it."""

    def __init__(self, spec: ModelSpec, role: Role, max_retries: int, timeout: float | None = None) -> None:
        self.spec = spec
        self.role = role
        self.endpoint = Endpoint(spec, timeout)
        self.retrier = Retrier(max_retries)
        self.longest_answer = 2 * self.endpoint.patience
        """The seconds that an answer may take when no agent's clock limits it. A stream of only pings gets as long."""
        self.worst_case = WorstCaseCost(spec)
        self.quirks = LearnedQuirks()
        self.suite_settings = SuiteSettings(spec, role)
        self.window = ContextWindow(spec, self._count_tokens)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.endpoint.clients.close()

    def start(self, instructions: str, tools: list[ToolSpec], meter: UsageMeter) -> "Chat":
        return Chat(self, instructions, tools, meter)

    async def _count_tokens(self, instructions: str, messages: list[str], meter: UsageMeter) -> int:
        """Send a prompt, and return the server's count of its tokens."""
        chat = self.start(instructions, [], meter)
        chat.limit.cap(_MEASUREMENT_OUTPUT_LIMIT)
        for text in messages:
            chat.add_user(text)
        try:
            await chat.unchecked_turn()
        except ChatStopped:
            if not chat.last_usage.input_tokens:  # An answer that was cut still has its counts.
                raise
        return chat.last_usage.input_tokens


async def check_access(spec: ModelSpec, meter: UsageMeter) -> None:
    """Send a tiny request, and raise `InputError` if the key, the model's name or the credit is bad."""
    async with Model(spec, "agent", max_retries=0) as model:
        chat = model.start("Answer in one word.", [], meter)
        chat.add_user("Hello.")
        with suppress(ChatStopped):
            await chat.next_turn()


class Chat:
    """One conversation with a model. Add a user message or tool results, and then ask for the `next_turn`.

    A turn passes through layers that each handle one kind of failure. From the outside in, they are a prompt that
    the server cut, a small default output limit, a transient error, a refused request, and a refused stream.
    """

    def __init__(self, model: Model, instructions: str, tools: list[ToolSpec], meter: UsageMeter) -> None:
        self._model = model
        self._meter = meter
        wire = model.endpoint.clients.provider.wire
        self._history = _HISTORIES[wire](model.spec, instructions, tools, model.quirks)
        self.limit = self._history.limit
        self.size = PromptSize(instructions, tools)
        self.last_usage = Usage()
        """The token counts and the cost of the last request."""
        self._billing = Billing(model.spec, model.role, model.worst_case, meter)
        self._seconds_left = 0.0
        """The time limit of the current turn. Each retry gets all of it."""

    def add_user(self, text: str) -> None:
        self.size.add_user(text)
        self._history.add_user(text)

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        self.size.add_result(result.text)
        self._history.add_result(call, result)

    async def next_turn(self, seconds_left: float | None = None) -> Turn:
        """Return the model's next turn.

        `seconds_left` is the time on the agent's clock, and defaults to the model's `longest_answer`. An answer that
        is still streaming after that is a timeout.

        Raises `ChatStopped`, or `InputError` if no trial could succeed, as with a wrong key or model name.
        """
        try:
            turn = await self.unchecked_turn(seconds_left)
        except ChatStopped as stopped:
            if stopped.reason != "provider_error":  # The real cause may be that the server cut the prompt.
                await self._model.window.check(self.size, self.last_usage, self._meter)
            raise
        began = time.monotonic()
        await self._model.window.check(self.size, self.last_usage, self._meter)
        return replace(turn, waited=turn.waited + time.monotonic() - began)

    async def unchecked_turn(self, seconds_left: float | None = None) -> Turn:
        """Like `next_turn`, but without checking that the server read the whole prompt."""
        began = time.monotonic()
        self.last_usage = Usage()
        self._seconds_left = self._model.longest_answer if seconds_left is None else seconds_left
        if self._seconds_left <= 0:
            raise ChatStopped("timeout", f"The agent went past {self._model.endpoint.patience:g} seconds.")
        try:
            turn = await self._request_with_retries(began)
        except ChatStopped as stopped:
            if not (stopped.reason == "output_limit" and self.limit.lift(self.last_usage.output_tokens)):
                raise
            turn = await self._request_with_higher_limit(stopped, began)
        if turn.is_aside and self._model.role != "agent":  # Only an agent's asides have a listener.
            return await self.unchecked_turn()
        return turn

    async def _request_with_higher_limit(self, cut: ChatStopped, began: float) -> Turn:
        """Ask again for an answer that was cut.

        If the server refuses a higher limit the cut stands, since a retry at the same limit would be a second chance.
        """
        cut_usage = self.last_usage
        is_taken = False
        try:
            turn = await self._request_with_retries(began)
            is_taken = True
        except ChatStopped as stopped:
            is_taken = stopped.turn is not None
            if isinstance(stopped.__cause__, RequestRejected) or (
                stopped.reason == "context_overflow" and not is_taken
            ):
                self.last_usage = cut_usage
                raise cut from None
            stopped.turn = replace(stopped.turn or Turn("", []), first_try=cut.turn)
            raise
        finally:
            self.limit.end_lift(is_taken=is_taken)
        return replace(turn, first_try=cut.turn)

    async def _request_with_retries(self, began: float) -> Turn:
        model = self._model
        try:
            return await model.retrier.send(partial(self._request_adapting_to_refusals, began), self._meter)
        except ChatStopped as stopped:
            if isinstance(stopped.__cause__, Unreachable) and not model.endpoint.classifier.has_answered:
                raise InputError(f"Nothing answers at {model.spec.base_url}: {stopped}.") from stopped
            raise
        finally:
            self._meter.warnings |= model.suite_settings.warnings | model.quirks.warnings(model.spec.name)

    async def _request_adapting_to_refusals(self, began: float) -> Turn:
        suite_settings = self._model.suite_settings
        while True:
            request = suite_settings.without_refused(self._history.request())
            try:
                return await self._request_streamed_or_whole(request, began)
            except RequestRejected as rejected:
                has_changed = suite_settings.drop_refused(rejected, request) or self._history.adapt(rejected)
                if not has_changed:
                    raise rejected.failure from rejected

    async def _request_streamed_or_whole(self, request: Json, began: float) -> Turn:
        refusals: list[Exception] = []
        for mode in self._model.endpoint.streaming.to_try():
            try:
                return await self._request(mode, request, began, is_fallback=bool(refusals))
            except StreamModeRefused as refused:
                refusals.append(refused.failure)
        raise refusals[0]

    async def _request(self, mode: StreamMode, request: Json, began: float, *, is_fallback: bool) -> Turn:
        """Send one request, and charge it however it ends. The time since `began` counts as waiting."""
        endpoint = self._model.endpoint
        history = self._history
        is_stream = mode is not StreamMode.WHOLE
        content = endpoint.clients.encode(mode.apply(request))
        await endpoint.clients.authorize()
        reservation = await self._billing.reserve(len(content))
        waited = time.monotonic() - began
        bill = BillingInfo()
        is_answered = False
        turn = None
        try:
            answer = await endpoint.post(
                history.path, content, bill, self._seconds_left, self._show_progress, is_stream=is_stream
            )
            turn = self._read_turn(answer)
            is_answered = True
        except OutOfTime:
            self._note_responder(bill)
            raise self._out_of_time(bill.answer) from None
        except ChatStopped:
            # An answer that is cut or withheld is paid for like any other.
            is_answered = not (bill.is_free or bill.is_partial)
            raise
        finally:
            counted = history.usage(bill.counts)
            if is_answered:
                self._note_responder(bill)
                # An answer that is withheld, or whose end is lost, may lack counts where any other has them.
                if counted.input_tokens or (turn and not bill.is_partial):
                    endpoint.streaming.note_answer(mode, is_fallback=is_fallback, has_counts=bool(counted.input_tokens))
            may_find_counts = is_stream and endpoint.streaming.may_give_counts
            usage = self.last_usage = self._billing.charge(
                reservation, bill, counted, is_answered=is_answered, may_find_counts=may_find_counts
            )
        waited += bill.seconds_queued
        return replace(turn, waited=waited, cost=None if usage.assumed_cost else usage.cost, usage=usage)

    def _show_progress(self, tokens: int) -> None:
        self._meter.tokens_in_flight = tokens
        if tokens:  # The request is no longer waiting for a retry.
            self._meter.status = ""

    def _note_responder(self, bill: BillingInfo) -> None:
        self._meter.responders.setdefault(self._model.role, set()).add(bill.responder(self._model.spec))

    def _read_turn(self, answer: Json) -> Turn:
        endpoint = self._model.endpoint
        endpoint.classifier.has_answered = True
        try:
            return self._history.add_answer(answer)
        except (TransientError, ValueError, LookupError, TypeError, AttributeError) as error:
            problem = f"The endpoint's answer is not one from {self._history.path}"
            if isinstance(error, TransientError):
                problem = str(error)
            raise TransientError(f"{problem}: {endpoint.clients.quote(json.dumps(answer))}") from error

    def _out_of_time(self, partial: Json) -> ChatStopped:
        """Return the timeout, with what the model had written. The history keeps none of a partial answer."""
        written = None
        try:
            self._read_turn(partial)
        except ChatStopped as cut:
            written = cut.turn
        except TransientError:
            pass
        seconds = self._seconds_left
        detail = f"The time ran out while the model was still writing, {seconds:.0f} seconds into its answer."
        return ChatStopped("timeout", detail, written)
