"""A model in one role, and a chat with it: requests are retried, counted and priced here, whatever the wire format."""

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
from thinkingbox.models.endpoint import Endpoint, Receipt, Unreachable
from thinkingbox.models.errors.exceptions import Rejected
from thinkingbox.models.interface import Stopped, ToolCall, Turn, UsageMeter
from thinkingbox.models.pricing.billing import Billing
from thinkingbox.models.pricing.worst_case import WorstCase
from thinkingbox.models.providers.quirks import Quirks
from thinkingbox.models.retries import Throttle, TransientError
from thinkingbox.models.settings.suite_settings import SuiteSettings
from thinkingbox.models.streaming.negotiation import Form, FormRefused
from thinkingbox.models.streaming.timeouts import OutOfTime
from thinkingbox.models.token_limits.context_window import Window
from thinkingbox.models.token_limits.prompt_size import PromptSize
from thinkingbox.models.wire.anthropic_messages import Messages
from thinkingbox.models.wire.history import History
from thinkingbox.models.wire.openai_chat import ChatCompletions
from thinkingbox.models.wire.openai_responses import Responses
from thinkingbox.models.wire.responders import responder_of

_WIRES: dict[str, type[History]] = {"chat": ChatCompletions, "responses": Responses, "messages": Messages}
_LIMIT_OF_A_MEASUREMENT = 2048
"""Only the prompt's count is wanted, and every trial may be waiting for it."""


class Model:
    def __init__(self, spec: ModelSpec, role: Role, max_retries: int, timeout: float | None = None) -> None:
        self.spec, self.role = spec, role
        self.endpoint, self.throttle = Endpoint(spec, timeout), Throttle(max_retries)
        self.longest_answer = 2 * self.endpoint.patience
        """The seconds that an answer may flow where no agent's clock is running. Pings alone are waited out as long."""
        self.worst_case = WorstCase(spec)
        self.quirks = Quirks()
        self.suite_settings = SuiteSettings(spec, role)
        self.window = Window(spec, self._count_tokens)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.endpoint.clients.close()

    def start(self, instructions: str, tools: list[ToolSpec], meter: UsageMeter) -> "Chat":
        return Chat(self, instructions, tools, meter)

    async def _count_tokens(self, instructions: str, messages: list[str], meter: UsageMeter) -> int:
        chat = self.start(instructions, [], meter)
        chat.limit.cap(_LIMIT_OF_A_MEASUREMENT)
        for text in messages:
            chat.add_user(text)
        try:
            await chat.unchecked_turn()
        except Stopped:
            if not chat.last_usage.input_tokens:  # An answer that is cut short has its counts too.
                raise
        return chat.last_usage.input_tokens


async def greet(spec: ModelSpec, meter: UsageMeter) -> None:
    """The least of requests. Raises `InputError` if the key, the name or the credit is wrong, and nothing else."""
    async with Model(spec, "agent", max_retries=0) as model:
        chat = model.start("Answer in one word.", [], meter)
        chat.add_user("Hello.")
        with suppress(Stopped):
            await chat.next_turn()


class Chat:
    def __init__(self, model: Model, instructions: str, tools: list[ToolSpec], meter: UsageMeter) -> None:
        self._model, self._meter = model, meter
        self._history = _WIRES[model.endpoint.clients.provider.wire](model.spec, instructions, tools, model.quirks)
        self.limit = self._history.limit
        self.size = PromptSize(instructions, tools)
        self.last_usage = Usage()
        """The counts of the last request."""
        self._billing = Billing(model.spec, model.role, model.worst_case, meter)
        self._seconds_left = 0.0
        """How long the answer that is being asked for may flow. Each try has all of it."""

    def add_user(self, text: str) -> None:
        self.size.add_user(text)
        self._history.add_user(text)

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        self.size.add_result(result.text)
        self._history.add_result(call, result)

    async def next_turn(self, seconds_left: float | None = None) -> Turn:
        """Raises `Stopped`, or `InputError` where no trial could succeed (a wrong key or model name).

        `seconds_left` is the time on the agent's clock. An answer that is still flowing after it is the agent's timeout.
        Without it, an answer may flow for the model's `longest_answer`.
        """
        try:
            turn = await self.unchecked_turn(seconds_left)
        except Stopped as stopped:
            if stopped.reason != "provider_error":  # A cut prompt may be the cause, which is then not the model's.
                await self._model.window.check(self.size, self.last_usage, self._meter)
            raise
        began = time.monotonic()
        await self._model.window.check(self.size, self.last_usage, self._meter)
        return replace(turn, waited=turn.waited + time.monotonic() - began)

    async def unchecked_turn(self, seconds_left: float | None = None) -> Turn:
        """Like `next_turn`, without making sure that the server has read the whole prompt."""
        endpoint = self._model.endpoint
        self.last_usage, began = Usage(), time.monotonic()
        self._seconds_left = self._model.longest_answer if seconds_left is None else seconds_left
        if self._seconds_left <= 0:
            raise Stopped("timeout", f"The agent went past {endpoint.patience:g} seconds.")
        try:
            turn = await self._request_with_retries(began)
        except Stopped as stopped:
            if not (stopped.reason == "output_limit" and self.limit.lift(self.last_usage.output_tokens)):
                raise
            turn = await self._request_with_higher_limit(stopped, began)
        if turn.is_aside and self._model.role != "agent":  # Nobody hears the asides of a user model or a judge.
            return await self.unchecked_turn()
        return turn

    async def _request_with_higher_limit(self, cut: Stopped, began: float) -> Turn:
        """If the server takes no higher limit the cut stands, since another try at the same one is a second chance."""
        cut_usage, is_taken = self.last_usage, False
        try:
            turn = await self._request_with_retries(began)
            is_taken = True
        except Stopped as stopped:
            is_taken = stopped.turn is not None
            if isinstance(stopped.__cause__, Rejected) or (stopped.reason == "context_overflow" and not is_taken):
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
            return await model.throttle.send(partial(self._request_in_accepted_form, began), self._meter)
        except Stopped as stopped:
            if isinstance(stopped.__cause__, Unreachable) and not model.endpoint.refusals.has_answered:
                raise InputError(f"Nothing answers at {model.spec.base_url}: {stopped}.") from stopped
            raise
        finally:
            self._meter.warnings |= model.suite_settings.warnings | model.quirks.warnings(model.spec.name)

    async def _request_in_accepted_form(self, began: float) -> Turn:
        suite_settings = self._model.suite_settings
        while True:
            request = suite_settings.without_refused(self._history.request())
            try:
                return await self._request_streamed_or_whole(request, began)
            except Rejected as rejected:
                if not (suite_settings.give_up(rejected, request) or self._history.adapt(rejected)):
                    raise rejected.failure from rejected

    async def _request_streamed_or_whole(self, request: Json, began: float) -> Turn:
        refusals: list[Exception] = []
        for form in self._model.endpoint.forms.to_try():
            try:
                return await self._request(form, request, began, is_fallback=bool(refusals))
            except FormRefused as refused:
                refusals.append(refused.failure)
        raise refusals[0]

    async def _request(self, form: Form, request: Json, began: float, *, is_fallback: bool) -> Turn:
        """Send one request, and count it however it ends. All the time since `began` was spent waiting."""
        endpoint, history, is_stream = self._model.endpoint, self._history, form is not Form.WHOLE
        content = endpoint.clients.encode(form.apply(request))
        await endpoint.clients.authorize()
        reservation = await self._billing.reserve(len(content))
        waited, receipt, is_answered, turn = time.monotonic() - began, Receipt(), False, None
        try:
            answer = await endpoint.post(
                history.path, content, receipt, self._seconds_left, self._show, is_stream=is_stream
            )
            turn, is_answered = self._read(answer), True
        except OutOfTime:
            self._note_responder(receipt)
            raise self._out_of_time(receipt.answer) from None
        except Stopped:
            # An answer that is cut or withheld is paid for like any other.
            is_answered = not (receipt.is_free or receipt.is_partial)
            raise
        finally:
            counted = history.usage(receipt.counts)
            if is_answered:
                self._note_responder(receipt)
                # An answer that is withheld, or whose end is lost, may lack counts where any other has them.
                if counted.input_tokens or (turn and not receipt.is_partial):
                    endpoint.forms.note_answer(form, is_fallback=is_fallback, has_counts=bool(counted.input_tokens))
            may_find_counts = is_stream and endpoint.forms.may_give_counts
            usage = self.last_usage = self._billing.charge(
                reservation, receipt, counted, is_answered=is_answered, may_find_counts=may_find_counts
            )
        waited += receipt.seconds_queued
        return replace(turn, waited=waited, cost=None if usage.assumed_cost else usage.cost, usage=usage)

    def _show(self, tokens: int) -> None:
        self._meter.tokens_in_flight = tokens
        if tokens:  # It is no longer waiting to be retried.
            self._meter.status = ""

    def _note_responder(self, receipt: Receipt) -> None:
        responder = responder_of(receipt.answer, receipt.headers or {}, self._model.spec.base_url)
        self._meter.responders.setdefault(self._model.role, set()).add(responder)

    def _read(self, answer: Json) -> Turn:
        endpoint, history = self._model.endpoint, self._history
        endpoint.refusals.has_answered = True
        try:
            return history.add_answer(answer)
        except (TransientError, ValueError, LookupError, TypeError, AttributeError) as error:
            what = (
                error if isinstance(error, TransientError) else f"The endpoint's answer is not one from {history.path}"
            )
            raise TransientError(f"{what}: {endpoint.clients.quote(json.dumps(answer))}") from error

    def _out_of_time(self, partial: Json) -> Stopped:
        """A partial answer is marked as cut, so the history gives back what it holds and keeps none of it."""
        written = None
        try:
            self._read(partial)
        except Stopped as cut:
            written = cut.turn
        except TransientError:
            pass
        detail = (
            f"The time ran out while the model was still writing, {self._seconds_left:.0f} seconds into its answer."
        )
        return Stopped("timeout", detail, written)
