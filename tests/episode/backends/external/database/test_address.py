"""Addresses are only parsed here. Nothing connects to them."""

from pathlib import Path

import pytest

from thinkingbox.episode.backends.external.database.address import DatabaseAddress


@pytest.mark.parametrize(
    "rest", ["db.invalid/app", "db.invalid/latest", "db.invalid/testimonials", "/app?host=db.invalid"]
)
def test_a_database_elsewhere_must_be_marked_as_one_for_tests(rest):
    with pytest.raises(ValueError, match="on another machine, and its name does not say `test`"):
        DatabaseAddress.parse(f"postgresql://ada@{rest}", Path())


@pytest.mark.parametrize(
    "rest",
    ["localhost/app", "[::1]:5432/app", "/app?host=/run", "db.invalid/app_test", "db.invalid/app?disposable=true"],
)
def test_a_local_or_marked_database_is_accepted(rest):
    assert "disposable" not in DatabaseAddress.parse(f"postgresql://ada@{rest}", Path()).url.query


@pytest.mark.parametrize(
    ("rest", "variables"),
    [
        ("/app", {"PGHOST": "db.invalid"}),
        ("localhost/app", {"PGHOSTADDR": "192.0.2.1"}),
        ("/app?service=shared", {}),
        ("/app", {"PGSERVICE": "shared", "PGHOST": "localhost"}),
    ],
)
def test_a_host_that_is_named_outside_the_url_counts_too(monkeypatch, rest, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ValueError, match="on another machine, and its name does not say `test`"):
        DatabaseAddress.parse(f"postgresql://ada@{rest}", Path())
