"""Sends one request to a model's endpoint, and reads its whole answer."""

import json
from collections.abc import Callable

import httpx2

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.models.errors.bodies import error_in
from thinkingbox.models.errors.classifier import ErrorClassifier, status_within
from thinkingbox.models.errors.exceptions import RateLimited, TransientError, Unreachable
from thinkingbox.models.pricing.billing import BillingInfo
from thinkingbox.models.providers.clients import SdkClients
from thinkingbox.models.streaming.assembler import Assembler
from thinkingbox.models.streaming.negotiation import StreamNegotiator, as_refused_mode
from thinkingbox.models.streaming.response_reader import ResponseReader
from thinkingbox.models.streaming.timeouts import PATIENCE, AnswerClock, OutOfTime

_GATEWAY_TIMEOUTS = (504, 524)
"""With these statuses a gateway has stopped waiting, but the provider behind it may finish the work and bill it."""
_BUSY_STATUSES = (503, 529)


class Endpoint:
    """A model's address, with its clients and with what is known of how it streams and fails."""

    def __init__(self, spec: ModelSpec, timeout: float | None) -> None:
        self.clients = SdkClients(spec)
        self.classifier = ErrorClassifier(spec, self.clients.quote)
        self.streaming = StreamNegotiator(self.clients.provider.wire, spec.settings.get("stream"))
        self.patience = timeout or PATIENCE
        provider = self.clients.provider
        is_hosted = bool(provider.cloud or (provider.needs_key and spec.base_url == provider.url))
        self._begins_streams_at_once = is_hosted and provider.wire != "chat"
        """Local servers, gateways and Chat Completions may hold back their headers until the first token."""
        self._queue: list[AnswerClock] | None = None if is_hosted else []
        """The requests in flight at a server that may take them one at a time."""

    async def post(
        self,
        path: str,
        content: bytes,
        bill: BillingInfo,
        seconds_left: float,
        on_tokens: Callable[[int], object],
        *,
        is_stream: bool,
    ) -> Json:
        """Return the answer in its unstreamed form. `bill` is filled in even if this raises.

        Raises `TransientError`, `ChatStopped`, `RequestRejected`, `StreamModeRefused` or `OutOfTime`, and `InputError`
        if no trial could succeed.
        """
        reader = ResponseReader(self.clients.provider.wire, on_tokens)
        assembler = reader.assembler
        problem = None
        begins_at_once = is_stream and self._begins_streams_at_once
        clock = AnswerClock(self.patience, seconds_left, self._queue)
        try:
            async with clock:
                if begins_at_once:
                    clock.expect_headers_soon()
                async with self.clients.open(path, content) as opened:
                    if begins_at_once:
                        clock.note_bytes(assembler)
                    bill.headers = opened.response.headers
                    await reader.read(opened, clock)
        except OutOfTime:
            raise
        except TimeoutError:
            stall = "The answer stalled for" if assembler.outputs else "No answer in"
            problem = f"{stall} {round(clock.seconds_without_output, 1):g} seconds."
        except Exception as error:
            if bill.headers is None:
                raise self._classify_before_response(error, bill, path) from error
            problem = f"The answer broke off: {self.clients.quote(str(error) or repr(error))}"
        finally:
            on_tokens(0)
            bill.seconds_queued = clock.seconds_queued
            if reader.events:
                self._note_stream(assembler, bill)
        if assembler.has_unusual_ending and bill.answer:
            bill.is_partial = bool(problem or assembler.error) and not bill.counts
            return bill.answer
        if assembler.error:
            raise self._classify_in_response(assembler.error, reader, bill, path)
        is_complete = assembler.is_closed or (assembler.is_finished and bill.counts)
        if problem and not is_complete:
            bill.is_partial = True
            raise TransientError(problem)
        return self._streamed_answer(reader, bill) if reader.events else self._whole_answer(reader, bill, path)

    def _note_stream(self, assembler: Assembler, bill: BillingInfo) -> None:
        bill.characters = assembler.characters
        bill.is_partial = not assembler.is_finished
        try:
            bill.answer = sanitize_json(assembler.answer())
        except (RecursionError, TypeError, AttributeError):  # The events were in another wire format.
            bill.is_partial = True

    def _streamed_answer(self, reader: ResponseReader, bill: BillingInfo) -> Json:
        if not bill.is_partial:
            return bill.answer
        if reader.assembler.is_closed:
            self.streaming.note_unfinished()
        raise TransientError(f"The stream ended before the answer did: {self.clients.quote(reader.text[-300:])}")

    def _whole_answer(self, reader: ResponseReader, bill: BillingInfo, path: str) -> Json:
        try:
            answer = sanitize_json(json.loads(reader.text))
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise TransientError(f"The endpoint's answer is not a JSON object: {self.clients.quote(reader.text)}")
        bill.answer = answer
        if error := error_in(answer):  # A gateway may fail after it has sent HTTP 200.
            raise self._classify_in_response(error, reader, bill, path)
        return answer

    def _classify_before_response(self, error: Exception, bill: BillingInfo, path: str) -> Exception:
        sdk = self.clients.sdk
        if isinstance(error, sdk.APIStatusError):
            response = error.response
            status = response.status_code
            bill.is_free = status not in _GATEWAY_TIMEOUTS
            failure = self.classifier.classify(status, response.text, response.headers, path)
            return as_refused_mode(failure, status, response.text)
        if isinstance(error, sdk.APIConnectionError):
            text, bill.is_free = self.clients.connection_failure(error)
            return Unreachable(text) if bill.is_free else TransientError(text)
        if isinstance(error, httpx2.TransportError):  # The body of an error response broke off.
            return TransientError(self.clients.quote(str(error) or repr(error)))
        bill.is_free = isinstance(error, InputError)  # There were no credentials, so nothing was sent.
        raise error

    def _classify_in_response(self, error: object, reader: ResponseReader, bill: BillingInfo, path: str) -> Exception:
        """Classify an error after HTTP 200. The rest of the answer is ignored, as it may repeat the prompt."""
        assert bill.headers is not None
        error = sanitize_json(error)
        status = status_within(error)
        # A server that fails after its stream has begun may have been thinking in silence.
        failed_midway = reader.events > 1 and status >= 500 and status not in _BUSY_STATUSES
        may_have_worked = reader.assembler.outputs or failed_midway
        bill.is_free = status not in _GATEWAY_TIMEOUTS and not may_have_worked
        failure = self.classifier.classify_within(error, bill.headers, path)
        if bill.is_free:
            return as_refused_mode(failure, status, json.dumps(error))
        # A rate limit is retried for minutes, which is too expensive if each try is billed.
        return TransientError(str(failure), failure.retry_after) if isinstance(failure, RateLimited) else failure
