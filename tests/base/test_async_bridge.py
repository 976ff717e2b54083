"""Running a coroutine from synchronous code."""

from thinkingbox.base.async_bridge import run_sync


def test_a_result_is_returned_without_being_formatted():
    formatted = []

    class Large:
        def __repr__(self):
            formatted.append(self)
            return "Large()"

    async def work():
        return Large()

    assert isinstance(run_sync(work()), Large)
    assert not formatted
