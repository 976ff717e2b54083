import subprocess
import sys

import pytest

from tests.support.suites import write
from thinkingbox import Outage

TASK = "wrong-order-number"


def refunding(*amounts):
    left = list(amounts)

    def agent(session):
        session.call("issue_refund", {"order_id": "ORD-200110", "amount_cents": left.pop()})
        return "You get $129.00."

    return agent


def test_a_reliable_agent_passes_and_gives_its_summary(assert_reliable, shop):
    assert assert_reliable(refunding(*[12900] * 5), TASK, suite="shop").passed == 5
    assert assert_reliable(refunding(12900, 1), TASK, suite="shop", trials=2, at_least=1).failed == 1


def test_one_bad_trial_fails_the_test_with_its_findings(assert_reliable, shop):
    with pytest.raises(pytest.fail.Exception) as raised:
        assert_reliable(refunding(100, 12900, 100), TASK, suite="shop", trials=3, concurrency=1)
    told = str(raised.value)
    assert f"{TASK} passed 1 of 3 trials, and needs 3." in told and "Trials 1, 3: FAIL" in told
    assert told.count("amount_cents is 100 and should be 12900") == 1


def test_a_crash_is_shown_and_an_outage_is_not_laid_to_the_agent(assert_reliable, shop):
    for trouble, words in [(KeyError("oops"), "KeyError: 'oops'"), (Outage("down"), "not the agent's fault")]:

        def agent(session, trouble=trouble):
            session.say("Hello.")
            raise trouble

        with pytest.raises(pytest.fail.Exception, match=words):
            assert_reliable(agent, TASK, suite="shop", trials=1)


@pytest.mark.parametrize(("agent", "options"), [("reference", {"at_least": 0}), (None, {})])
def test_a_check_that_would_test_nothing_is_refused(assert_reliable, agent, options):
    with pytest.raises(ValueError, match=r"at_least|Name an agent"):
        assert_reliable(agent, "kiosk-001", **options)


def test_bad_input_fails_the_test_in_one_line(assert_reliable):
    with pytest.raises(pytest.fail.Exception, match="In the suite core: Unknown task 'mine'"):
        assert_reliable("reference", "mine", domains="kiosk")


def test_loading_the_plugin_imports_none_of_the_engine():
    program = "import sys, thinkingbox_checks.pytest_plugin; sys.exit('thinkingbox' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize("other", ["thinkingbox/__init__.py", "thinkingbox.py"])
def test_pytest_runs_beside_another_package_of_our_name(other):
    write(other, "")
    write("test_theirs.py", "def test_plain(): pass\ndef test_ours(assert_reliable): pass")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True, check=False)
    assert "1 passed, 1 error" in done.stdout and "`import thinkingbox` finds another package" in done.stdout
