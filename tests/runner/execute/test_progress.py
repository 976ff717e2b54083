"""What the progress display says of the trials in flight."""

import io
from types import SimpleNamespace

from thinkingbox.base.terminal.progress import ProgressDisplay
from thinkingbox.models.interface import UsageMeter
from thinkingbox.runner.execute import progress


def test_trials_that_write_wait_or_are_quiet_are_told_apart(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    meters = {
        "writes": UsageMeter(count_steps=lambda: 3),
        "waits": UsageMeter(status="waiting"),
        "hangs": UsageMeter(count_steps=lambda: 1),
    }
    watch = progress.FlightWatch()
    assert watch.describe(meters) == "3 running: 4 steps, 1 waiting"
    clock.monotonic, meters["writes"].tokens_in_flight = lambda: 310, 5300
    assert (
        watch.describe(meters) == "3 running: 4 steps, about 5,300 tokens streaming, 1 waiting, 1 quiet for up to 5 min"
    )
    assert watch.describe({}) == ""


def test_trials_that_queue_for_the_server_are_not_counted_as_running():
    queued = {number: UsageMeter(status=progress.QUEUED) for number in (2, 3)}
    running = {1: UsageMeter(count_steps=lambda: 3)}
    assert progress.FlightWatch().describe(running | queued) == "1 running: 3 steps; 2 waiting for the server"
    assert progress.FlightWatch().describe(queued) == "2 waiting for the server"


def test_a_terminal_shows_the_trials_in_flight_under_the_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with ProgressDisplay("Trials", 4, ["pass"]) as meter:
        meter.show_in_progress("2 running: 7 steps")
    assert "left\n2 running: 7 steps" in terminal.getvalue()
