"""Which trials on a server wait for late writes."""

from types import SimpleNamespace

import pytest

from tests.support.bank import API, MANIFEST, opened_bank, wait_for_timers
from tests.support.suites import verdict_of, write
from thinkingbox import load_task
from thinkingbox.base.errors import InputError
from thinkingbox.episode.backends.external import store_backend

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


@pytest.fixture
def bank(request, monkeypatch):
    for module in ("late_writes", "store", "trial"):
        monkeypatch.setattr(f"thinkingbox.episode.backends.external.database.{module}.seconds_to_watch", lambda: 0)
    with opened_bank(request, "sqlite") as opened:
        yield opened


@pytest.mark.parametrize(("method", "waits"), [("get", [True, False]), ("post", [True, True])])
def test_a_call_that_changed_nothing_is_waited_for_again_only_if_its_tool_may_write(bank, monkeypatch, method, waits):
    write("bank/api.yaml", API + f"  /look: {{{method}: {{operationId: look}}}}\n")
    load_task("pay", suite="bank")
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(store_backend, "SECONDS_FOR_A_LATE_WRITE", 60)
    monkeypatch.setattr(store_backend, "asyncio", SimpleNamespace(sleep=sleep))
    found = []
    for _ in waits:
        verdict_of("pay", "bank", lambda session: session.call("look", {}))
        found.append(slept[-1] > 0)
    assert found == waits


def test_a_late_table_is_watched_again_once_it_is_graded(bank, monkeypatch):
    def seconds_to_watch():
        bank.run("INSERT INTO visit VALUES ('late')")
        return 0

    monkeypatch.setattr("thinkingbox.episode.backends.external.database.store.seconds_to_watch", seconds_to_watch)
    write("bank/suite.yaml", MANIFEST + "tables: {visit: ignore}\n")
    load_task("pay", suite="bank")
    write("bank/suite.yaml", MANIFEST)
    with pytest.raises(InputError, match="visit changed seconds after the last call"):
        load_task("pay", suite="bank")
    wait_for_timers()
