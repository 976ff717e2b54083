"""New rows that point to each other, against a search through every renaming of ids."""

from itertools import permutations, product
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from thinkingbox import Evidence
from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox_checks.state import state

SHAPES = {"box": Shape(), "line": Shape(references={"box_id": "box"}), "tag": Shape(references={"on": "*"})}
TASK = SimpleNamespace(setting=SimpleNamespace(shapes=SHAPES))


@st.composite
def states(draw):
    value = st.integers(0, 1)
    rows = {f"box{n}": {"size": draw(value)} for n in range(draw(st.integers(1, 3)))}
    for n in range(draw(st.integers(0, 3))):
        rows[f"line{n}"] = {"size": draw(value), "box_id": draw(st.sampled_from([k for k in rows if "box" in k]))}
    targets = [*rows, "an old row"]
    return rows | {f"tag{n}": {"on": draw(st.sampled_from(targets))} for n in range(draw(st.integers(0, 2)))}


def renamings(rows):
    groups = [[key for key in rows if key.startswith(table)] for table in SHAPES]
    for orders in product(*map(permutations, groups)):
        names = dict(zip((key for group in groups for key in group), (key for o in orders for key in o), strict=True))
        yield {names[key]: {column: names.get(cell, cell) for column, cell in row.items()} for key, row in rows.items()}


def findings(expected, actual):
    def effects(rows):
        return [Effect(table=key[:-1], key=key, after={"id": key, **row}) for key, row in rows.items()]

    return state(Evidence(TASK, [], effects(actual), effects(expected)))


@settings(max_examples=300)
@given(states(), st.data())
def test_any_renaming_and_order_of_new_rows_passes(rows, data):
    renamed = data.draw(st.sampled_from(list(renamings(rows))))
    assert findings(rows, dict(data.draw(st.permutations(list(renamed.items()))))) == []


@settings(max_examples=300)
@given(states(), st.data())
def test_a_changed_cell_passes_only_if_some_renaming_undoes_it(rows, data):
    key = data.draw(st.sampled_from(list(rows)))
    column = data.draw(st.sampled_from(list(rows[key])))
    options = {"size": [0, 1], "box_id": [k for k in rows if "box" in k], "on": [k for k in rows if "tag" not in k]}
    other = rows | {key: rows[key] | {column: data.draw(st.sampled_from(options[column]))}}
    assert (findings(rows, other) == []) == (other in renamings(rows))
