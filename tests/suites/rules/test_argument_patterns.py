import pytest

from thinkingbox.suites.rules.argument_patterns import example_of, value_matches


@pytest.mark.parametrize(
    ("wanted", "matching", "others"),
    [
        (25, ["25", 25.0, " 25 ", "2.5e1"], [26, "25x", None, [25], True]),
        (True, ["true", "True", 1, "yes", "on"], [False, None, 2, "maybe"]),
        (False, ["false", 0, "no"], [True, None, ""]),
        ({"min": "17:00"}, ["17:30:00"], ["09:00", "2027-03-01T09:00"]),
        ("2027-03-01", ["2027-03-01 23:00"], ["2027-03-02T00:00", "0001-01-01T00:00+14:00"]),
        ("ORD-1", [" ord-1"], ["ORD-10", "ORD1", None]),
        ("0042", ["0042"], ["42", 42]),
        ("12.50", [12.5], ["12.05"]),
        (None, [None], ["", 0]),
        ("2027-03-01T10:00:00+00:00", ["2027-03-01T11:00+01:00", "2027-03-01T10:00:00Z"], ["2027-03-01"]),
        (["a", "b"], [["b", "c", "a"], '["a", "b"]'], [["a"], "a"]),
        ([], [[]], [["a"]]),
        ({"to": {"city": "Oslo"}}, [{"to": {"city": "oslo", "zip": 1}}, '{"to": {"city": "Oslo"}}'], [{}, "Oslo"]),
        ({"min": 10, "max": 20}, [10, "20", [1, 15], "[1, 15]"], [9, "[9]", 20.5, "many", None, "1970-01-01T00:00:15"]),
        ({"max": "2027-03-01"}, ["2026-12-31"], ["2027-03-02", 5]),
        ({"contains": "drop table"}, ["DROP  TABLE x;"], ["backdrop tables", 5]),
    ],
)
def test_what_a_value_matches(wanted, matching, others):
    assert all(value_matches(wanted, actual) for actual in [example_of(wanted), *matching])
    assert not any(value_matches(wanted, actual) for actual in others)
