"""A program written against a release keeps working, and nothing becomes public by accident."""

from tests.support.surface import CURRENT, gone, present_surface, recorded


def test_no_released_name_argument_or_flag_has_gone_or_moved():
    assert gone("surface.txt", present_surface()) == []


def test_every_change_to_the_surface_is_recorded():
    assert present_surface() == recorded(CURRENT), "If this is deliberate, run `python -m tests.support.surface`."
