"""What a trial's page and the side-by-side page fold away, and what they never do."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.attempts import Plain, call, changed
from tests.support.runs import played
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.solution import Step
from thinkingbox.reports.analysis.side_by_side import align_events
from thinkingbox.reports.web.folding import Transcript, fold_conversation, fold_rows
from thinkingbox.reports.web.trial_page import SideBySide, TrialView

EVENTS = {
    "a": Event(actor="agent", kind="call", tool="read", arguments={"id": 1}, text="one"),
    "A": Event(actor="agent", kind="call", tool="read", arguments={"id": 1}, text="changed since"),
    "b": Event(actor="agent", kind="call", tool="read", arguments={"id": 2}, text="one"),
    "w": Event(
        actor="agent", kind="call", tool="pay", arguments={}, effects=[Effect(table="payout", key="1", after={})]
    ),
    "r": Event(actor="agent", kind="reasoning", text="Hm."),
    "m": Event(actor="agent", kind="message", text="Hello."),
}


def transcript(letters, pinned=()):
    return Transcript([EVENTS[letter] for letter in letters], pinned)


def folded(letters, pinned=(), reads=False):
    """Return the letters with each fold in brackets."""
    parts = []
    for stretch in fold_conversation(transcript(letters, pinned), reads=reads):
        part = "".join(letters[index] for index in stretch.indices)
        parts.append(f"[{part}]" if stretch.fold else part)
    return "".join(parts)


def test_repeats_fold_unless_the_answer_differs_or_they_write():
    expected = ["a[aaa]", "ab[abab]m", "ar[ara]rm", "aAb", "www", "a[a]m[a]"]
    assert [folded(text.replace("[", "").replace("]", "")) for text in expected] == expected


def test_a_call_that_a_finding_is_about_splits_a_fold():
    assert folded("aaaaa", pinned={2}) == "a[a]a[aa]"
    assert folded("abAbab", reads=True) == "[abAbab]"
    assert folded("abAbab", pinned={3}, reads=True) == "abAb[ab]"


letters, indices = st.text("".join(EVENTS), max_size=12), st.sets(st.integers(0, 11), max_size=3)


@given(letters, indices, letters, indices, st.booleans())
def test_everything_is_shown_once_in_order_and_nothing_pinned_is_folded(ours, our_pins, theirs, their_pins, reads):
    left, right = transcript(ours, our_pins), transcript(theirs, their_pins)
    stretches = fold_conversation(left, reads=reads)
    assert [index for stretch in stretches for index in stretch.indices] == list(range(len(ours)))
    assert not any(our_pins.intersection(stretch.indices) for stretch in stretches if stretch.fold)
    rows = align_events(Plain().task, left.events, right.events)
    stretches = fold_rows(rows, left, right, ())
    assert [number for stretch in stretches for number in stretch.indices] == list(range(len(rows)))
    for row in (rows[number] for stretch in stretches if stretch.fold for number in stretch.indices):
        assert our_pins.isdisjoint(row.left) and their_pins.isdisjoint(row.right)
        assert not (row.differs and row.writes)


def in_sight(plain, left, right):
    pair = SideBySide.of(*(TrialView.of(played(plain.task, steps), plain.task) for steps in (left, right)))
    rows = [pair.rows[number] for stretch in pair.stretches if not stretch.fold for number in stretch.indices]
    return [pair.events[index].tool or pair.events[index].text for row in rows for index in row.right]


def test_side_by_side_only_the_difference_and_the_ending_stay_in_sight():
    plain = Plain()
    shown = in_sight(plain, plain.steps, plain.swapping(plain.refund, changed(plain.refund, cents=1)))
    assert shown[:2] == ["pay", plain.tell.say]


def test_side_by_side_other_words_and_a_mistake_that_both_made_stay_in_sight():
    plain = Plain()
    shredding = plain.swapping(plain.deposit, plain.deposit, call("shred_pass", pass_id=plain.strangers_pass["id"]))
    assert in_sight(plain, shredding, shredding)[0] == "shred_pass"
    assert "Who are you?" in in_sight(plain, plain.steps, plain.swapping(plain.ask, Step(say="Who are you?")))
