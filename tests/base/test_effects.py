from thinkingbox.base.records.effects import Effect, Shape, state_digest


def digest_of(cell):
    return state_digest([Effect(table="box", key="B", after={"id": "B", "sizes": cell})], {"box": Shape()})


def test_equal_json_cells_have_one_digest_however_they_are_written():
    assert digest_of({"w": [1], "h": 2}) == digest_of({"h": 2.0, "w": [1.0]}) != digest_of({"w": [1], "h": 2.5})
