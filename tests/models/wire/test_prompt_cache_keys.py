"""The trials in flight do not crowd one `prompt_cache_key`, and later trials find the keys warm."""

import itertools
import threading

from tests.support.attempts import kiosk_solutions
from tests.support.endpoint import replaying, says
from tests.support.wires import history


def run(cli, endpoint, model):
    """Run 24 trials, of which the first 4 are in flight together, and return each key's requests."""
    answer, together = replaying(kiosk_solutions()), threading.Barrier(4)
    numbers = itertools.count()

    def crowded(request):
        if "tools" not in request:  # The endpoint is greeted before the run.
            return says("Hello.")
        if next(numbers) < 4:
            together.wait(60)
        return answer(request)

    endpoint.answer = crowded
    flags = ("-m", model, "--base-url", endpoint.url, "-k", 4, "-c", 4, "--workers", 1, "--json")
    assert cli("eval", "--domain", "kiosk", *flags).json["passed"] == 24
    by_key = {}
    for request in filter(lambda request: "tools" in request, endpoint.requests):
        by_key.setdefault(request["prompt_cache_key"], []).append(history(request))
    return by_key


def test_a_key_carries_one_whole_conversation_at_a_time_and_is_used_again(cli, endpoint):
    by_key = run(cli, endpoint, "openai/gpt-5.4")
    assert 4 <= len(by_key) <= 8
    for said in by_key.values():
        assert len(said[0]) == 1
        for before, after in itertools.pairwise(said):
            assert len(after) == 1 or (after[: len(before)] == before and len(after) > len(before))


def test_where_a_key_only_separates_caches_a_domain_has_one(cli, endpoint):
    assert len(run(cli, endpoint, "openai/gpt-6.1-sol")) == 1
