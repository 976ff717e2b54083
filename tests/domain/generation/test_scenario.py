from datetime import UTC, datetime

from sqlalchemy.orm import registry

from thinkingbox import Table, Terms, World


class Base(Table, registry=registry()):
    pass


class Note(Base, table=True):
    text: str


def test_a_removed_row_is_not_in_the_starting_state():
    world = World("seed", Terms(), datetime(2027, 1, 4, tzinfo=UTC))
    first, kept, last = (world.add(Note(text="alike")) for _ in range(3))
    world.remove(first, last)
    assert world.find(Note) == [kept]
    assert world.rows() == {"note": [{"id": kept.id, "text": "alike"}]}
