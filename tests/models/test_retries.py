"""Many requests share one throttle, on a clock that jumps to the next timer."""

import asyncio
import random
import selectors
from types import SimpleNamespace

import pytest

from thinkingbox.models import retries
from thinkingbox.models.errors.exceptions import RateLimited, TransientError
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.retries import Retrier


class Clock(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "Every request is waiting for another."
        self.now += timeout
        return []

    def run(self, *coroutines):
        async def main():
            return await asyncio.gather(*coroutines, return_exceptions=True)

        loop = asyncio.SelectorEventLoop(self)
        loop.time = lambda: self.now
        try:
            return loop.run_until_complete(main())
        finally:
            loop.close()


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(retries, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(retries, "random", random.Random(0))
    return clock


class Provider:
    """It takes five seconds to answer, and refuses while `refuses()` is true."""

    def __init__(self, clock, refuses):
        self._clock, self._refuses = clock, refuses
        self.answered, self.refused = [], []

    async def request(self):
        if self._refuses():
            self.refused.append(self._clock.now)
            await asyncio.sleep(0.1)
            raise RateLimited("HTTP 429: Slow down")
        self.answered.append(self._clock.now)
        await asyncio.sleep(5)

    async def trial(self, retrier, steps=20):
        for _ in range(steps):
            await retrier.send(self.request)


@pytest.mark.parametrize("minutes", [1, 3, 9])
def test_minutes_of_refusals_lose_no_request_and_the_pace_comes_back(clock, minutes):
    end = 20 + 60 * minutes
    provider, retrier = Provider(clock, lambda: 20 < clock.now < end), Retrier(5)
    assert clock.run(*(provider.trial(retrier, 60) for _ in range(64))) == [None] * 64
    first = min(time for time in provider.answered if time > end)
    assert first < end + 35
    assert sum(first + 60 <= time < first + 65 for time in provider.answered) >= 32
    assert len(provider.refused) < len(provider.answered) / 2


@pytest.mark.parametrize("workers", [1, 8])
def test_a_low_limit_for_each_minute_loses_no_request(clock, workers):
    provider = Provider(clock, lambda: sum(time // 60 == clock.now // 60 for time in provider.answered) >= 20)
    retriers = [Retrier(5) for _ in range(workers)]
    assert clock.run(*(provider.trial(retriers[place % workers]) for place in range(64))) == [None] * 64
    assert clock.now < 1.2 * 60 * len(provider.answered) / 20


def test_a_provider_that_stays_busy_is_waited_for_once_and_not_by_each_request_in_turn(clock):
    provider, retrier = Provider(clock, lambda: True), Retrier(5)
    outcomes = clock.run(*(provider.trial(retrier) for _ in range(64)))
    assert {outcome.reason for outcome in outcomes} == {"provider_error"} and 600 < clock.now < 720


def test_a_request_that_never_fits_is_given_up_on_and_does_not_hold_up_the_others(clock):
    fitting, too_large, retrier = Provider(clock, lambda: False), Provider(clock, lambda: True), Retrier(5)
    outcome, *others = clock.run(too_large.trial(retrier), *(fitting.trial(retrier, 500) for _ in range(8)))
    assert isinstance(outcome, ChatStopped) and others == [None] * 8
    assert too_large.refused[-1] < 35 * 60 and clock.now < 1.1 * 500 * 5


@pytest.mark.parametrize(("failure", "retries"), [(TransientError, 0), (TransientError, 3), (RateLimited, 0)])
def test_max_retries_counts_other_errors_and_0_allows_no_retry_at_all(clock, failure, retries):
    sent = []

    async def request():
        sent.append(clock.now)
        raise failure("No.")

    (outcome,) = clock.run(Retrier(retries).send(request))
    assert isinstance(outcome, ChatStopped) and len(sent) == retries + 1


def test_the_usage_meter_says_what_a_request_is_waiting_for(clock):
    provider, meter = Provider(clock, lambda: clock.now < 100), UsageMeter()

    async def look():
        await asyncio.sleep(50)
        return meter.status

    _, status = clock.run(Retrier(5).send(provider.request, meter), look())
    assert (status, meter.status) == ("waiting for a busy provider (HTTP 429)", "")


def test_concurrency_backs_off_under_a_rate_limit_and_recovers():
    room, flying, sent = 4, 0, []

    async def request():
        nonlocal flying
        sent.append(flying + 1)
        flying += (admitted := flying < room)
        for _ in range(3):
            await asyncio.sleep(0)
        flying -= admitted
        if not admitted:
            raise RateLimited("Slow down", 0)

    async def load(retrier):
        async def client():
            for _ in range(30):
                await retrier.send(request)

        sent.clear()
        await asyncio.gather(*(client() for _ in range(32)))

    async def main():
        nonlocal room
        await load(retrier := Retrier(5))
        refused = [seen > room for seen in sent]
        assert sum(refused[:32]) == 28 and sum(refused[32:]) < len(sent) / 5
        room = 100
        await load(retrier)
        assert max(sent) >= 28

    asyncio.run(main())
