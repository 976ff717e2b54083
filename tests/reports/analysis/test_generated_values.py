"""Two seedings of one database differ in generated values, which are no change. An edit still is one."""

import random
import string
import uuid

import pytest

from thinkingbox.base.records.effects import Shape
from thinkingbox.reports.analysis.pairing.generated_values import without_generated_values


def token(rng, length, alphabet=string.ascii_letters + string.digits + "-_"):
    return "".join(rng.choices(alphabet, k=length))


def seeded(seed):
    rng = random.Random(seed)
    return [
        {
            "id": token(rng, 6, "0123456789abcdef"),
            "name": name,
            "public_id": str(uuid.UUID(int=rng.getrandbits(128))),
            "object_id": token(rng, 24, "0123456789abcdef"),
            "slug": token(rng, 21),
            "digest": f"$2b$12${token(rng, 53)}",
            "made": f"2027-01-04 {8 + seed % 2:02}:15:{rng.randrange(1, 60):02}",
            "expires": 1_799_077_230_000 + rng.randrange(10**6),
            "settings": {"theme": "dark", "link": f"https://shop.example/invite/{token(rng, 32)}"},
            "email": f"{name}1@shop.example",
            "visit": "2027-01-05T10:00:00.000Z",
            "price": 12_900,
        }
        for name in ("ann", "bob", "cyd", "dee")
    ]


def test_generated_values_are_hidden():
    for seed in range(0, 100, 2):
        a, b = without_generated_values(seeded(seed), seeded(seed + 1), Shape())
        assert a == b


@pytest.mark.parametrize(
    "edit",
    [
        {"name": "anne"},
        {"email": "ann2@shop.example"},
        {"visit": "2027-01-05T11:30:00.000Z"},
        {"price": 12_400},
        {"slug": None},
        {"settings": seeded(1)[0]["settings"] | {"theme": "light"}},
    ],
)
def test_an_edit_is_not(edit):
    edited = seeded(1)
    edited[0] |= edit
    a, b = without_generated_values(seeded(0), edited, Shape())
    assert [column for column in a[0] if a[0][column] != b[0][column]] == list(edit)
