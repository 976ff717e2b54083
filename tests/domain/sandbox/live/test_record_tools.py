from contextlib import closing

import pytest

from tests.support.tool_hire import answer, variant
from thinkingbox.domain.sandbox.instance import SandboxInstance

PARTS = '''
class Part(Shop, table=True):
    """Spare parts."""

    prefix = "PRT"
    listed = ("name", "double")
    sorted_by = "-count"

    name: str
    count: int
    weight: float = 1.0
    spare: bool = False
    due: date | None = None
    seen_at: datetime | None = None
    state: Literal["new", "worn"] = "new"
    notes: FreeLines = []
    sizes: list[int] = []

    def computed(self, db):
        return {"double": 2 * self.count}


class Bolt(Shop, table=True):
    """Bolts."""

    prefix = "BLT"

    number: int


def populate(world):
    noon = datetime(2027, 5, 1, 12, tzinfo=UTC)
    world.add(Part(name="Müller belt", count=10, weight=0.5, due=date(2027, 5, 9), notes=['Zoë said "slack"']))
    world.add(Part(name='Blade 12"', count=9, spare=True, due=date(2027, 6, 1), seen_at=noon, sizes=[12, 14]))
    world.add(Part(name="O'Neil 50% mix", count=0, state="worn", notes=["Ölig", "油泵"]))
    for number in range(60):
        world.add(Bolt(number=number))
'''
BELT, BLADE, MIX = "Müller belt", 'Blade 12"', "O'Neil 50% mix"


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    task = variant(PARTS, folder=tmp_path_factory.mktemp("parts")).task()
    with closing(SandboxInstance.of(task)) as instance:
        yield instance


def names(parts, **arguments):
    return [row[1] for row in answer(parts, "search_records", table="part", **arguments)["rows"]]


def test_a_search_shows_the_listed_fields_in_the_tables_order(parts):
    found = answer(parts, "search_records", table="part")
    assert found["fields"] == ["id", "name", "double"]
    assert [row[1:] for row in found["rows"]] == [[BELT, 20], [BLADE, 18], [MIX, 0]]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("count>9", [BELT]),
        ("count >= 9", [BELT, BLADE]),
        ("count==0", [MIX]),
        ("count<>0", [BELT, BLADE]),
        (f"count<{10**30}", [BELT, BLADE, MIX]),
        ("weight<1", [BELT]),
        ("spare=true", [BLADE]),
        ("spare=false", [BELT, MIX]),
        ("due<=2027-05-09", [BELT]),
        ("due!=2027-05-09", [BLADE, MIX]),
        ("due=null", [MIX]),
        ("due!=", [BELT, BLADE]),
        ("seen_at=2027-05-01T14:00:00+02:00", [BLADE]),
        ("state=worn", [MIX]),
        ("name=MÜLLER BELT", [BELT]),
        ("name='Müller belt'", [BELT]),
        ('name=Blade 12"', [BLADE]),
        ("name=O'Neil 50% mix", [MIX]),
        ("name=%", []),
        ("name=' OR 1=1 --", []),
        ("notes=ölig", [MIX]),
        ("notes!=ölig", [BELT, BLADE]),
        ("notes=null", [BLADE]),
        ("sizes=14", [BLADE]),
    ],
)
def test_a_filter_finds_the_rows_that_pass_it(parts, written, expected):
    assert names(parts, filters=[written]) == expected


def test_a_row_must_pass_every_filter_and_hold_every_word(parts):
    assert names(parts, filters=["count>0", "count<10"]) == [BLADE]
    assert names(parts, filters=["count>0"], text="mix") == []


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("belt", "is not a filter"),
        ("count=>3", "is not a filter"),
        ("cuont=3", "The fields are id, name, count"),
        ("double=20", "The fields are"),
        ("count=many", "count cannot be 'many'"),
        ("due>tomorrow", "due cannot be"),
        ("due>", "needs a value"),
        ("state=broken", "'new' or 'worn'"),
        ("seen_at>2027-05-01T12:00", "no time zone"),
        ("seen_at>0001-01-01T00:00+05:00", "seen_at cannot be"),
        ("notes>a", "is a list"),
    ],
)
def test_a_bad_filter_is_refused_with_its_reason(parts, written, reason):
    refusal = answer(parts, "search_records", table="part", filters=[written])
    assert isinstance(refusal, str) and reason in refusal


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("belt, MÜLLER", [BELT]),
        ('"Müller belt"', [BELT]),
        ("zoë slack", [BELT]),
        ("油泵", [MIX]),
        ("o'neil", [MIX]),
        ("%", [MIX]),
        ("_", []),
        ("2027-06", [BLADE]),
        ("none", []),
        ("m ü l e r b t s a c k z missing", []),
    ],
)
def test_text_is_found_in_any_column_and_any_letter_case(parts, text, expected):
    assert names(parts, text=text) == expected


def test_pages_hold_every_row_once(parts):
    pages = [answer(parts, "search_records", table="bolt", page=page) for page in (1, 2, 3, 4)]
    assert [(page["found"], page["pages"], len(page["rows"])) for page in pages] == [
        (60, 3, size) for size in (25, 25, 10, 0)
    ]
    ids = [row[0] for page in pages for row in page["rows"]]
    assert ids == sorted(set(ids))


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("search_records", {"table": "sqlite_master"}, "table"),
        ("search_records", {"table": "part", "page": 0}, "page"),
        ("search_records", {"table": "part", "filters": ["count>0"] * 13}, "filters"),
        ("get_records", {"ids": []}, "ids"),
        ("get_records", {"ids": ["PRT-100000"] * 21}, "ids"),
    ],
)
def test_a_call_beyond_the_limits_is_refused(parts, tool, arguments, named):
    result = parts.call(tool, arguments)
    assert result.error and named in result.text


def test_a_record_is_read_in_full_without_its_empty_fields(parts):
    [[mix, *_]] = answer(parts, "search_records", table="part", text="mix")["rows"]
    fields = {"name": MIX, "count": 0, "weight": 1, "spare": False, "state": "worn", "notes": ["Ölig", "油泵"]}
    assert answer(parts, "get_records", ids=[mix]) == [{"id": mix, **fields, "double": 0}]


def test_an_unknown_id_does_not_spoil_the_others(parts):
    [bolt] = answer(parts, "search_records", table="bolt", filters=["number=7"])["rows"][0]
    records = answer(parts, "get_records", ids=["PRT-000000", bolt, "nonsense"])
    assert ["error" in record for record in records] == [True, False, True]
    assert records[1] == {"id": bolt, "number": 7}
