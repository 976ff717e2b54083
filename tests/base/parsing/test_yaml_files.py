import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.suites import write
from thinkingbox import InputError
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.parsing.yaml_files import read_document

JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text().filter(lambda text: "\0" not in text),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('ab\n"é<', max_size=4), inner, max_size=3),
    max_leaves=8,
)
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 8}]\n" for n in range(9))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40))


def loaded(name, text):
    return ValueReader().read(read_document(write(name, text)), {})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(JSON, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_json_reads_as_json_does(value, indent, escaped):
    assert loaded("a.json", json.dumps([value], indent=indent, ensure_ascii=escaped).encode()) == [value]


def test_aliases_merges_and_pasted_indents_work():
    text = "---\nbase: &base {a: 1, b: no}\nother:\n\xa0\xa0<<: *base\n\xa0\xa0a:\xa02\n...\n"
    assert loaded("a.yaml", text.encode())["other"] == {"a": 2, "b": "no"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "a: 1\nb: 2\na: 3", "line 3: a is given twice, first on line 1"),
        ("a.json", '{"a": 1,\n"a": 2}', "line 2: a is given twice"),
        ("a.json", '{"a": 1,\n}', "line 2: This is not valid JSON"),
        ("a.yaml", "a:\n\tb: 1", "line 2: YAML is indented with spaces"),
        ("a.yaml", "a: 1\nb: Note: this", "line 2: This is not valid YAML: mapping values"),
        ("a.yaml", "a: 1\nb: 'open\nc: 2\n", "line 2: This is not valid YAML"),
        ("a.yaml", "a: 1\n---\nb: 2", "line 3: A second document"),
        ("a.yaml", "a: !!python/object/apply:os.getpid []", "line 1: The tag"),
        ("a.yaml", "a: *bold", "line 1: Nothing is called &bold"),
        ("a.yaml", "a: &a [*a]", "line 1: Nothing is called &a"),
        ("a.yaml", f"a: {'word ' * 30}\nb: \x07", "line 2: This line holds the control character U+0007"),
        ("a.json", '["\\u0000"]', "line 1: This line holds the control character U+0000"),
        ("a.yaml", BOMB, "limit of 200,000 values"),
        ("a.yaml", TOWER, "deeper than the limit of 32"),
        ("a.yaml", "[" * 5000, "deeper than the limit of 32"),
        ("a.json", "[" * 5000 + "]" * 5000, "deeper than the limit of 32"),
        ("a.json", " " * 1_000_000 + "1", "limit of 1,000,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_document_names_its_line_and_cause(name, text, message):
    with pytest.raises(InputError, match=f"^{name}") as raised:
        loaded(name, text.encode())
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "line",
    [
        "a: I want to return order # 200101 today.",
        "a: My order # is ORD-200101.",
        "a: Please refund it and # 200102 too",
        "a: Room # 12",
        "a: Pedido # 200101",
        "a: 我要退订单 # 200101",
        "a: I want to return order\n  #200101 today.",
        "a:\n  - #200101 is late.",
        "a: # 200101",
    ],
)
def test_text_that_yaml_would_cut_at_a_number_sign_is_refused(line):
    with pytest.raises(InputError, match="YAML would drop #"):
        loaded("a.yaml", line.encode())


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("a: 12900 # 129 dollars", 12900),
        ("a: get_order # 1st step", "get_order"),
        ("a: I want a refund. # 30 days late", "I want a refund."),
        ("a: Floor lamp # the tall one", "Floor lamp"),
        ("a: Cancel my order  # 2nd try", "Cancel my order"),
        ("a: Floor lamp\n  # 2 of them", "Floor lamp"),
        ("a: 'order # 200101' # quoted", "order # 200101"),
        ("a: # 2 items\n  - x", ["x"]),
    ],
)
def test_a_comment_stays_a_comment(line, value):
    assert loaded("a.yaml", line.encode()) == {"a": value}
