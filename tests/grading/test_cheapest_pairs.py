from random import Random

import pytest
from scipy.optimize import linear_sum_assignment

from thinkingbox.grading.cheapest_pairs import Candidate, _distance, _first_choices, _solved, cheapest_pairs


def cost(pairs, wanted, found):
    return sum(_distance(wanted[one], found[other]) for one, other in pairs)


@pytest.mark.parametrize("seed", range(12))
def test_many_rows_are_paired_as_cheaply_as_by_costing_every_pair(seed):
    random = Random(seed)

    def rows(tests):
        drawn = [tuple(random.randrange(4) for _ in range(3)) for _ in range(random.randint(55, 70))]
        return [Candidate(cells, random.randrange(2), cells, tests) for cells in drawn]

    wanted, found = rows({0: lambda value: value < 2} if seed % 3 == 0 else {}), rows({})
    pairs = cheapest_pairs(wanted, found)
    assert len(dict(pairs)) == len({other for _, other in pairs}) == min(len(wanted), len(found))
    assert cost(pairs, wanted, found) == cost(_solved(wanted, found), wanted, found)


def test_many_equal_rows_are_paired_by_their_signatures():
    wanted = [Candidate(("box",), number) for number in range(100)]
    assert sorted(cheapest_pairs(wanted, wanted[::-1])) == [(number, 99 - number) for number in range(100)]


def test_rows_that_have_an_equal_are_not_compared_with_the_others(monkeypatch):
    compared = []
    monkeypatch.setattr("thinkingbox.grading.cheapest_pairs._distance", lambda *pair: compared.append(pair) or 1)
    wanted = [Candidate((number,), None) for number in range(100)]
    assert (0, 99) in cheapest_pairs(wanted, [*wanted[1:], Candidate(("wrong",), None)])
    assert len(compared) == 1


def test_first_choices_settle_ties_as_scipy_does():
    random = Random(0)
    settled = 0
    for _ in range(3_000):
        width = random.randint(1, 7)
        costs = [[random.choice([0, 0.1, 1, 1.1]) for _ in range(width)] for _ in range(random.randint(1, 7))]
        if pairs := _first_choices(costs):
            settled += 1
            assert pairs == list(zip(*linear_sum_assignment(costs), strict=True))
    assert 1_000 < settled < 3_000
