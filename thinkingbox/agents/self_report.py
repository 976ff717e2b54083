"""What a custom agent says about its own trial: the tokens that it used, their cost, and where its trace is."""

import asyncio
import threading
from typing import Annotated, Any, Self
from urllib.parse import urlsplit
from uuid import uuid4

from pydantic import Field, ValidationError, field_validator, model_validator

from thinkingbox.base.records.plan import Price
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.usage import Usage
from thinkingbox.episode.episode import Episode
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.pricing.prices import reported_cost

_Count = Annotated[int, Field(ge=0, le=10**12)]


class Report(Record):
    """One report of an agent's. Its counts are added to those of the trial's earlier reports."""

    input_tokens: _Count = 0
    output_tokens: _Count = 0
    cache_read_tokens: _Count = 0
    cache_write_tokens: _Count = 0
    reasoning_tokens: _Count = 0
    requests: _Count = 1
    model: Annotated[str, Field(max_length=200)] | None = None
    cost: Annotated[float, Field(ge=0, le=10**6, allow_inf_nan=False)] | None = None
    trace_url: Annotated[str, Field(max_length=2000)] | None = None

    @field_validator("trace_url")
    @classmethod
    def _require_web_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or " " in url or not url.isprintable():
            raise ValueError("it must be an http or https address")
        return url

    @model_validator(mode="after")
    def _require_parts_within_totals(self) -> Self:
        if self.cache_read_tokens + self.cache_write_tokens > self.input_tokens:
            raise ValueError("input_tokens must include the tokens that were read from and written to the cache")
        if self.reasoning_tokens > self.output_tokens:
            raise ValueError("output_tokens must include reasoning_tokens")
        return self

    @classmethod
    def read(cls, fields: Any) -> Self:
        """Return the report with these fields, or raise a `ValueError` that says in one line what is wrong."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = []
            for fault in error.errors():
                cause = fault["msg"].removeprefix("Value error, ")
                if fault["type"] == "extra_forbidden":
                    cause = f"there is no such field, only {', '.join(cls.model_fields)}"
                faults.append(": ".join([*map(str, fault["loc"]), cause]))
            raise ValueError(f"The report is not valid. {'; '.join(faults)}.") from None

    def usage(self, price: Price | None) -> Usage | None:
        """Return what was spent, or None if the report does not say."""
        if self.cost is None and not self.input_tokens and not self.output_tokens:
            return None
        counted = Usage(**self.model_dump(exclude={"model", "cost", "trace_url"}))
        cost = reported_cost(counted, self.model, price) if self.cost is None else self.cost
        return counted.model_copy(update={"cost": cost})


class SelfReport:
    """Collects the reports of one attempt, and holds the agent to `--max-trial-cost`."""

    def __init__(self, episode: Episode, meter: UsageMeter, price: Price | None = None) -> None:
        self.trial_id = uuid4().hex
        """Random, since a task's id could tell the agent which answer is wanted."""
        self.trace_url: str | None = None
        self._episode = episode
        self._meter = meter
        self._price = price
        self._cost = 0.0
        self._loop = asyncio.get_running_loop()
        self._thread = threading.current_thread()

    def add(self, report: Report) -> None:
        """Take a report from any thread, since frameworks run their callbacks in threads of their own."""
        if threading.current_thread() is self._thread:
            self._record(report)
        elif not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._record, report)

    def _record(self, report: Report) -> None:
        self.trace_url = report.trace_url or self.trace_url
        usage = report.usage(self._price)
        if usage is None:
            return
        if usage.cost is None:
            self._meter.warnings.add(
                f"The agent reported tokens of {report.model or 'no named model'}, whose price is not known. "
                "Report `cost` too, or add --price."
            )
        self._meter.charge_reported(usage)
        self._cost += usage.confirmed_cost
        limit = self._episode.limits.max_trial_cost
        if limit is not None and self._cost > limit:
            self._episode.overspent(f"The agent reported a cost of more than ${limit:g}.")
