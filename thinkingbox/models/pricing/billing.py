"""What each request of a chat is counted at: a worst case before it is sent, and its cost once it has ended."""

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.usage import Role, Usage, unanswered
from thinkingbox.models.endpoint import Receipt
from thinkingbox.models.interface import Reservation, UsageMeter
from thinkingbox.models.pricing.prices import as_answered, cost_of, is_listed
from thinkingbox.models.pricing.worst_case import WorstCase
from thinkingbox.models.wire.responders import responder_of


class Billing:
    def __init__(self, spec: ModelSpec, role: Role, worst_case: WorstCase, meter: UsageMeter) -> None:
        self._spec, self._role, self._worst_case, self._meter = spec, role, worst_case, meter
        self._size = 0
        self._tokens_saved = 0
        """By how much the last answered request had fewer tokens than bytes, with its answer's tokens counted in."""

    async def reserve(self, size: int) -> Reservation:
        """A token is a byte at least. The history only grows, so only the part that is new needs that rough a bound."""
        self._size, worst_case = size, self._worst_case
        tokens = size - self._tokens_saved
        return await self._meter.reserve(self._role, worst_case.cost(tokens), worst_case.ceiling(tokens) or 0.0)

    def charge(
        self, reservation: Reservation, receipt: Receipt, counted: Usage, *, is_answered: bool, may_find_counts: bool
    ) -> Usage:
        """Token counts are believed wherever they came, even beside an error.

        `may_find_counts` says that the server has given counts, or may once it is no longer asked to stream.
        """
        if receipt.is_partial and not receipt.is_free:
            usage = self._partial(receipt, counted)
        elif counted.input_tokens:
            cost = self._cost(receipt, counted)
            assumed = (reservation.cost or 0.0) if cost is None else 0.0
            usage = counted.model_copy(update={"requests": 1, "cost": cost, "assumed_cost": assumed})
            if is_answered:
                self._tokens_saved = self._size - counted.input_tokens - counted.output_tokens
        elif is_answered:
            usage = self._uncounted(reservation, counted, may_find_counts=may_find_counts)
        else:
            usage = Usage(failed_requests=1) if receipt.is_free else unanswered(reservation.cost)
        self._meter.charge(reservation, usage)
        return usage

    def _cost(self, receipt: Receipt, counted: Usage) -> float | None:
        spec = self._spec
        if spec.price:
            return cost_of(spec, counted)
        if counted.cost is not None:
            return counted.cost
        spec = as_answered(spec, responder_of(receipt.answer, receipt.headers or {}, spec.base_url).model)
        cost = cost_of(spec, counted, receipt.answer)
        if cost is not None:
            self._worst_case.note_answer(spec, receipt.answer)
        if cost is None and is_listed(spec.name, spec.base_url):
            self._meter.warnings.add(
                f"{spec.name} answered at a tier, speed or region whose price is not known. Give yours with --price."
            )
        return cost

    def _partial(self, receipt: Receipt, counted: Usage) -> Usage:
        """A model may have thought in silence, and may write on after the line breaks, so its worst case stands."""
        prompt_tokens = counted.input_tokens or self._size - self._tokens_saved
        bound = self._worst_case.cost(prompt_tokens, written=max(counted.output_tokens, receipt.characters))
        known = self._cost(receipt, counted) if counted.input_tokens else 0.0
        cost = None if bound is None or known is None else max(bound, known)
        assumed = (bound or 0.0) if cost is None or known is None else cost - known
        changes = {"failed_requests": 1, "unanswered_requests": 1, "cost": cost, "assumed_cost": assumed}
        return counted.model_copy(update=changes)

    def _uncounted(self, reservation: Reservation, counted: Usage, *, may_find_counts: bool) -> Usage:
        """One answer without counts must not leave the whole run without a cost, if others have them."""
        cost = reservation.cost if may_find_counts else None
        if cost:
            self._meter.warnings.add(
                f"{self._spec.name} streamed an answer with no token counts, so that one is counted at its worst case. "
                "The setting stream=false avoids this if the server counts whole answers."
            )
        return Usage(requests=1, output_tokens=counted.output_tokens, cost=cost, assumed_cost=reservation.cost or 0.0)
