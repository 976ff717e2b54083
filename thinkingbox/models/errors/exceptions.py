"""The ways in which a request can fail without ending the chat, and the one that ends the run."""

from thinkingbox.base.errors import InputError

BROKEN_OFF = "The provider broke off its answer"


class TransientError(Exception):
    """A failure that may not recur if the request is sent again: a 5xx, a dropped connection or a hang."""

    def __init__(self, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class RateLimited(TransientError):
    """The provider is up but has no capacity for the request now, because of a rate limit or an overload."""


class Unreachable(TransientError):
    """No connection was made. If the endpoint has never answered, the address is wrong or the server is down."""


class RequestRejected(Exception):
    """The endpoint will never accept this request, though it may accept the same conversation in another form."""

    def __init__(self, status: int, text: str, failure: Exception, output_limit: int | None = None) -> None:
        super().__init__(str(failure))
        self.status = status
        self.text = text
        """The raw body of the refusal. It may hold a key, so it is never shown."""
        self.failure = failure
        """The exception to raise if there is no other form to try."""
        self.output_limit = output_limit
        """A lower output limit to try, if the prompt fits the context window but not together with the limit."""


class OutOfQuota(InputError):
    """The account can send nothing more until it is topped up or its quota is renewed."""
