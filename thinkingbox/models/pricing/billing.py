"""Charges each request of a chat: its worst case before it is sent, and its real cost once it has ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.served_models import Responder
from thinkingbox.base.records.usage import Role, Usage, unanswered_usage
from thinkingbox.models.interface import Reservation, UsageMeter
from thinkingbox.models.pricing.prices import cost_of, is_listed, spec_as_answered
from thinkingbox.models.pricing.worst_case import WorstCaseCost
from thinkingbox.models.served_models import responder_of


@dataclass
class BillingInfo:
    """What is known of one request's bill. It is filled in as the request goes, which may end in any exception."""

    is_free: bool = False
    """Whether the request never reached the provider, or was refused."""
    answer: Json = field(default_factory=dict)
    """The answer, as far as it arrived. It may name a model, a host and a service tier."""
    headers: Mapping[str, str] | None = None
    """The headers of the response, or None if no successful response began."""
    is_partial: bool = False
    """Whether a stream ended before its answer did, so that its counts are not the whole bill."""
    characters: int = 0
    """The number of characters that the model wrote in a stream."""
    seconds_queued: float = 0.0

    @property
    def counts(self) -> Json:
        counts = self.answer.get("usage")
        return counts if isinstance(counts, dict) else {}

    def responder(self, spec: ModelSpec) -> Responder:
        return responder_of(self.answer, self.headers or {}, spec.base_url)


class Billing:
    """Reserves and charges the requests of one chat on its usage meter."""

    def __init__(self, spec: ModelSpec, role: Role, worst_case: WorstCaseCost, meter: UsageMeter) -> None:
        self._spec = spec
        self._role = role
        self._worst_case = worst_case
        self._meter = meter
        self._request_bytes = 0
        self._bytes_over_tokens = 0
        """The bytes of the last answered request, minus its input and output tokens."""

    async def reserve(self, request_bytes: int) -> Reservation:
        """Reserve a request's worst case. What is new since the last answer is bounded at one token per byte."""
        self._request_bytes = request_bytes
        tokens = request_bytes - self._bytes_over_tokens
        ceiling = self._worst_case.ceiling(tokens) or 0.0
        return await self._meter.reserve(self._role, self._worst_case.cost(tokens), ceiling)

    def charge(
        self, reservation: Reservation, bill: BillingInfo, counted: Usage, *, is_answered: bool, may_find_counts: bool
    ) -> Usage:
        """Charge a request that has ended, and return its usage. Token counts are trusted even beside an error.

        `may_find_counts` means that the server has given counts before, or may once it is no longer asked to stream.
        """
        if bill.is_partial and not bill.is_free:
            usage = self._usage_of_partial(bill, counted)
        elif counted.input_tokens:
            cost = self._cost(bill, counted)
            assumed = (reservation.cost or 0.0) if cost is None else 0.0
            usage = counted.model_copy(update={"requests": 1, "cost": cost, "assumed_cost": assumed})
            if is_answered:
                self._bytes_over_tokens = self._request_bytes - counted.input_tokens - counted.output_tokens
        elif is_answered:
            usage = self._usage_without_counts(reservation, counted, may_find_counts=may_find_counts)
        else:
            usage = Usage(failed_requests=1) if bill.is_free else unanswered_usage(reservation.cost)
        self._meter.charge(reservation, usage)
        return usage

    def _cost(self, bill: BillingInfo, counted: Usage) -> float | None:
        spec = self._spec
        if spec.price:
            return cost_of(spec, counted)
        if counted.cost is not None:
            return counted.cost
        spec = spec_as_answered(spec, bill.responder(spec).model)
        cost = cost_of(spec, counted, bill.answer)
        if cost is not None:
            self._worst_case.note_answer(spec, bill.answer)
        elif is_listed(spec.name, spec.base_url):
            self._meter.warnings.add(
                f"{spec.name} answered at a tier, speed or region whose price is not known. Give yours with --price."
            )
        return cost

    def _usage_of_partial(self, bill: BillingInfo, counted: Usage) -> Usage:
        """Charge a broken stream at its worst case, since the model may have thought unseen or kept writing."""
        prompt_tokens = counted.input_tokens or self._request_bytes - self._bytes_over_tokens
        bound = self._worst_case.cost(prompt_tokens, written=max(counted.output_tokens, bill.characters))
        known = self._cost(bill, counted) if counted.input_tokens else 0.0
        cost = None if bound is None or known is None else max(bound, known)
        assumed = (bound or 0.0) if cost is None or known is None else cost - known
        changes = {"failed_requests": 1, "unanswered_requests": 1, "cost": cost, "assumed_cost": assumed}
        return counted.model_copy(update=changes)

    def _usage_without_counts(self, reservation: Reservation, counted: Usage, *, may_find_counts: bool) -> Usage:
        """Charge an answer with no counts. If others have them, its worst case keeps the run's total cost known."""
        cost = reservation.cost if may_find_counts else None
        if cost:
            self._meter.warnings.add(
                f"{self._spec.name} streamed an answer with no token counts, so that one is counted at its worst case. "
                "The setting stream=false avoids this if the server counts whole answers."
            )
        return Usage(requests=1, output_tokens=counted.output_tokens, cost=cost, assumed_cost=reservation.cost or 0.0)
