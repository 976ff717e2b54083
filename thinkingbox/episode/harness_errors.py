"""Ends an episode on a failure of the harness, a tool or the user, so that it is never blamed on the agent."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import ERROR_STOP_REASONS, StopReason
from thinkingbox.episode.backends.interface import ServerDown
from thinkingbox.episode.conversation import Conversation
from thinkingbox.episode.grader import Grader
from thinkingbox.models.interface import ChatStopped


class HarnessErrors:
    """Catches one episode's errors, and writes them to its transcript."""

    def __init__(self, chat: Conversation) -> None:
        self._chat = chat
        self.input_error: InputError | None = None
        """An error that must stop the run. It is held until the end, since an agent might catch it."""
        self.crashed_call: int | None = None
        """The index among the events of the call that the server never answered."""

    @contextmanager
    def catching(self, stop: Callable[[StopReason, str], None]) -> Iterator[None]:
        """End the episode with `stop` on any exception."""
        try:
            yield
        except ChatStopped as stopped:
            stop(stopped.reason, str(stopped))
        except InputError as error:
            self.input_error = error
            stop("harness_error", str(error))
        except Exception:
            stop("harness_error", traceback.format_exc())

    def end_in_error(self) -> None:
        """Mark an ended episode as ungradable, because of the exception being handled.

        An earlier harness error is the cause, so it stays.
        """
        if self._chat.stop_reason not in ERROR_STOP_REASONS:
            self._chat.stop_reason = None
            self._chat.stop("harness_error", traceback.format_exc())

    async def settle(self, make_grader: Callable[[], Grader]) -> None:
        """Record the changes that came after the last call, on the `end` event or on the call that crashed."""
        if self.input_error:
            return
        try:
            effects = await make_grader().settle()
        except InputError as error:
            self.input_error = error
        except ServerDown:
            self.end_in_error()
        except Exception:
            if self._chat.stop_reason == "done":  # An agent that crashed or met a limit has failed in any case.
                self.end_in_error()
        else:
            if effects is not None:
                events = self._chat.events
                index = -1 if self.crashed_call is None else self.crashed_call
                events[index] = events[index].model_copy(update={"effects": effects})
