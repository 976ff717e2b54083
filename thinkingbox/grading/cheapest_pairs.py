"""Pairs expected rows with actual ones so that the fewest cells differ."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import ne
from typing import Any

CellTest = Callable[[Any], bool]
_Pairs = list[tuple[int, int]]

_FEW_PAIRS = 2_500
"""Up to this many possible pairs, each is costed. That is quick, and settles ties as stored verdicts have them."""


@dataclass(frozen=True)
class Candidate:
    """A row that is to be paired."""

    cells: tuple[Hashable, ...]
    """Its cells in a form in which equal ones are graded as the same."""
    signature: int | None
    """A hash of its surroundings, which breaks ties."""
    values: Sequence[Any] = ()
    """The cells of an actual row as they are, for the `tests`."""
    tests: Mapping[int, CellTest] = field(default_factory=dict)
    """For each cell of an expected row that has a range or a tolerance, the test of another value."""


def cheapest_pairs(wanted: Sequence[Candidate], found: Sequence[Candidate]) -> _Pairs:
    """Return the positions of each expected row and its partner. The longer side keeps rows that have none."""
    if len(wanted) * len(found) <= _FEW_PAIRS:
        return _solved(wanted, found)
    pairs = _identical_pairs(wanted, found)
    if len(pairs) == min(len(wanted), len(found)):
        return pairs
    # Pairing two identical rows never costs more in the end, unless a range would let one of them serve a third.
    if any(row.tests for row in wanted):
        return _solved(wanted, found)
    wanted_left = sorted(set(range(len(wanted))) - {at for at, _ in pairs})
    found_left = sorted(set(range(len(found))) - {at for _, at in pairs})
    rest = _solved([wanted[at] for at in wanted_left], [found[at] for at in found_left])
    return pairs + [(wanted_left[one], found_left[other]) for one, other in rest]


def _identical_pairs(wanted: Sequence[Candidate], found: Sequence[Candidate]) -> _Pairs:
    """Pair the rows whose cells are all equal: first those with the same signature, and then any."""
    partners: dict[int, int] = {}
    for with_signature in (True, False):
        taken = set(partners.values())
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for at, row in enumerate(found):
            if at not in taken:
                waiting[row.cells, row.signature if with_signature else None].append(at)
        for at, row in enumerate(wanted):
            equal = waiting[row.cells, row.signature if with_signature else None]
            if equal and at not in partners:
                partners[at] = equal.popleft()
    return list(partners.items())


def _solved(wanted: Sequence[Candidate], found: Sequence[Candidate]) -> _Pairs:
    # Signatures only break ties: all their penalties together weigh less than one differing cell.
    penalty = 1 / (len(wanted) + 1)
    costs = [
        [_distance(one, other) + (penalty if one.signature != other.signature else 0) for other in found]
        for one in wanted
    ]
    if pairs := _first_choices(costs):
        return pairs
    from scipy.optimize import linear_sum_assignment  # Half a second to import, and most states never need it.

    return list(zip(*linear_sum_assignment(costs), strict=True))


def _first_choices(costs: Sequence[Sequence[float]]) -> _Pairs:
    """Give each row of the shorter side the first of its cheapest partners that is free, as scipy would.

    Return no pairs if some row has none left, since only a search can then tell which row should give way.
    """
    if costs and len(costs) > len(costs[0]):
        return sorted((one, other) for other, one in _first_choices(list(zip(*costs, strict=True))))
    owners: dict[int, int] = {}
    for at, row in enumerate(costs):
        least = min(row)
        partner = next((other for other, cost in enumerate(row) if cost == least and other not in owners), None)
        if partner is None:
            return []
        owners[partner] = at
    return [(at, partner) for partner, at in owners.items()]


def _distance(wanted: Candidate, found: Candidate) -> int:
    """Count the cells that differ, apart from those that a test accepts."""
    distance: int = sum(map(ne, wanted.cells, found.cells))
    for place, accepts in wanted.tests.items():
        if wanted.cells[place] != found.cells[place] and accepts(found.values[place]):
            distance -= 1
    return distance
