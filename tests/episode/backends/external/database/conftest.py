"""The bank on a real PostgreSQL, and on a SQLite file that stays open."""

import pytest

from tests.support.bank import SCHEMAS, opened_bank
from tests.support.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as folder:
        yield folder


@pytest.fixture(params=SCHEMAS)
def bank(request):
    with opened_bank(request, request.param) as opened:
        yield opened


@pytest.fixture
def sqlite_bank(request):
    with opened_bank(request, "sqlite") as opened:
        yield opened


@pytest.fixture
def postgres_bank(request):
    with opened_bank(request, "postgres") as opened:
        yield opened
