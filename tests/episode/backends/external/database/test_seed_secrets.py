"""The secrets that a database holds at first stay out of tasks and verdicts."""

import pytest

from tests.support.bank import HASH, PAY, TOKEN, running
from tests.support.suites import edit, verdict_of
from thinkingbox import load_task
from thinkingbox.base.records.serialization import canonical_json

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


def test_seed_secrets_stay_out_of_a_task_and_a_change_to_one_is_graded(sqlite_bank):
    stored = canonical_json(load_task("pay", suite="bank").setting.plain())
    assert "Ada" in stored and not any(secret in stored for secret in (HASH, TOKEN, "hunter22"))
    verdict = verdict_of("pay", "bank", running(PAY, "UPDATE account SET password = 'hunter22'"))
    assert verdict.outcome == "fail" and HASH not in canonical_json(verdict.plain())


def test_a_secret_that_a_trial_copies_stays_out_of_its_verdict(sqlite_bank):
    edit("bank/suite.yaml", "${BANK_KEY}", f"Token {TOKEN}")
    copies = "INSERT INTO audit SELECT password FROM account; INSERT INTO visit SELECT 'by ' || login FROM account"
    stored = canonical_json(verdict_of("pay", "bank", running(PAY, copies)).plain())
    assert "the secret password of account 1" in stored and HASH not in stored and TOKEN not in stored


def test_a_secret_stays_out_when_a_log_quotes_its_whole_row(sqlite_bank):
    logged = "INSERT INTO audit SELECT json_object('name', name, 'password', password) FROM account WHERE id = 1"
    stored = canonical_json(verdict_of("pay", "bank", running(PAY, logged)).plain())
    assert "the secret password of account 1" in stored and HASH not in stored
