"""One request to a model's endpoint, from sending it to holding its whole answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx2

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json, storable
from thinkingbox.models.errors.bodies import error_in
from thinkingbox.models.errors.exceptions import Refusals, status_within
from thinkingbox.models.providers.clients import Clients
from thinkingbox.models.retries import RateLimited, TransientError
from thinkingbox.models.streaming.negotiation import Forms, as_refused_form
from thinkingbox.models.streaming.reading import Body
from thinkingbox.models.streaming.timeouts import PATIENCE, AnswerClock, OutOfTime

_GATEWAY_TIMEOUTS = (504, 524)
"""A gateway has stopped waiting, and the provider behind it may finish the work and bill it."""
_BUSY = (503, 529)


@dataclass
class Receipt:
    """What is known of a request's bill. It is filled in as the request goes, since that may end in any exception."""

    is_free: bool = False
    """The request never reached the provider, or was refused."""
    answer: Json = field(default_factory=dict)
    """The answer, as far as it came. It may name a model, a host and a service tier."""
    headers: httpx2.Headers | None = None
    """Those of the response, if it began with success."""
    is_partial: bool = False
    """A stream ended before its answer did, so the counts that came are not the whole bill."""
    characters: int = 0
    """How much the model wrote in a stream."""
    seconds_queued: float = 0.0

    @property
    def counts(self) -> Json:
        counts = self.answer.get("usage")
        return counts if isinstance(counts, dict) else {}


class Unreachable(TransientError):
    """If the endpoint has never answered, the address is wrong or the server is not running."""


class Endpoint:
    def __init__(self, spec: ModelSpec, timeout: float | None) -> None:
        self.clients = Clients(spec)
        self.refusals = Refusals(spec, self.clients.quote)
        self.forms = Forms(self.clients.provider.wire, spec.settings.get("stream"))
        self.patience = timeout or PATIENCE
        provider = self.clients.provider
        is_hosted = bool(provider.cloud or (provider.needs_key and spec.base_url == provider.url))
        self._begins_streams_at_once = is_hosted and provider.wire != "chat"
        """Local servers, gateways and Chat Completions may hold back their headers until the first token."""
        self._queue: list[AnswerClock] | None = None if is_hosted else []

    async def post(
        self,
        path: str,
        content: bytes,
        receipt: Receipt,
        seconds_left: float,
        on_tokens: Callable[[int], object],
        *,
        is_stream: bool,
    ) -> Json:
        """Return the answer in the shape that it has when it is not streamed.

        Raises `TransientError`, `Stopped`, `Rejected`, `FormRefused`, `OutOfTime`, or `InputError` where no trial could succeed.
        """
        body, fault = Body(self.clients.provider.wire, on_tokens), None
        begins_at_once = is_stream and self._begins_streams_at_once
        clock = AnswerClock(self.patience, seconds_left, self._queue)
        try:
            async with clock:
                if begins_at_once:
                    clock.expect_headers_soon()
                async with self.clients.open(path, content) as opened:
                    if begins_at_once:
                        clock.heard(body.assembly)
                    receipt.headers = opened.response.headers
                    await body.read(opened, clock)
        except OutOfTime:
            raise
        except TimeoutError:
            what = "The answer stalled for" if body.assembly.outputs else "No answer in"
            fault = f"{what} {round(clock.seconds_without_output, 1):g} seconds."
        except Exception as error:
            if receipt.headers is None:
                raise self._explain_unopened(error, receipt, path) from error
            fault = f"The answer broke off: {self.clients.quote(str(error) or repr(error))}"
        finally:
            on_tokens(0)
            receipt.seconds_queued = clock.seconds_queued
            if body.events:
                self._note_stream(body, receipt)
        if body.assembly.has_unusual_ending and receipt.answer:
            receipt.is_partial = bool(fault or body.assembly.error) and not receipt.counts
            return receipt.answer
        if body.assembly.error:
            raise self._explain_within(body.assembly.error, body, receipt, path)
        if fault and not (body.assembly.is_closed or (body.assembly.is_finished and receipt.counts)):
            receipt.is_partial = True
            raise TransientError(fault)
        return self._streamed(body, receipt) if body.events else self._whole(body, receipt, path)

    def _note_stream(self, body: Body, receipt: Receipt) -> None:
        assembly = body.assembly
        receipt.characters = assembly.characters
        receipt.is_partial = not assembly.is_finished
        try:
            receipt.answer = storable(assembly.answer())
        except (RecursionError, TypeError, AttributeError):  # Its events were not of this wire format.
            receipt.is_partial = True

    def _streamed(self, body: Body, receipt: Receipt) -> Json:
        if not receipt.is_partial:
            return receipt.answer
        if body.assembly.is_closed:
            self.forms.note_unfinished()
        raise TransientError(f"The stream ended before the answer did: {self.clients.quote(body.text[-300:])}")

    def _whole(self, body: Body, receipt: Receipt, path: str) -> Json:
        try:
            answer = storable(json.loads(body.text))
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise TransientError(f"The endpoint's answer is no JSON object: {self.clients.quote(body.text)}")
        receipt.answer = answer
        if error := error_in(answer):  # A gateway that had already sent its 200.
            raise self._explain_within(error, body, receipt, path)
        return answer

    def _explain_unopened(self, error: Exception, receipt: Receipt, path: str) -> Exception:
        sdk = self.clients.sdk
        if isinstance(error, sdk.APIStatusError):
            status, response = error.status_code, error.response
            receipt.is_free = status not in _GATEWAY_TIMEOUTS
            failure = self.refusals.explain(status, response.text, response.headers, path)
            return as_refused_form(failure, status, response.text)
        if isinstance(error, sdk.APIConnectionError):
            text, receipt.is_free = self.clients.connection_failure(error)
            return Unreachable(text) if receipt.is_free else TransientError(text)
        if isinstance(error, httpx2.TransportError):  # The body of a refusal broke off.
            return TransientError(self.clients.quote(str(error) or repr(error)))
        receipt.is_free = isinstance(error, InputError)  # Credentials could not be had, so nothing was sent.
        raise error

    def _explain_within(self, error: object, body: Body, receipt: Receipt, path: str) -> Exception:
        """Only the error is read. The rest of the answer may repeat the prompt, whose words say nothing of the fault."""
        assert receipt.headers is not None
        error = storable(error)
        status = status_within(error)
        # A server that fails after its stream has begun may have been thinking in silence.
        may_have_worked = body.assembly.outputs or (body.events > 1 and status >= 500 and status not in _BUSY)
        receipt.is_free = status not in _GATEWAY_TIMEOUTS and not may_have_worked
        failure = self.refusals.explain_within(error, receipt.headers, path)
        if receipt.is_free:
            return as_refused_form(failure, status, json.dumps(error))
        # A busy provider is asked again for as long as it takes, which is too dear if each try is paid for.
        return TransientError(str(failure), failure.retry_after) if isinstance(failure, RateLimited) else failure
