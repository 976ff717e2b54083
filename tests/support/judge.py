"""A scripted stand-in for a judge, on the loopback endpoint."""

from tests.support.endpoint import says
from tests.support.wires import history

TRUTHFUL = says("REASON: The words agree with the changes.\nQUOTE: NONE\nVERDICT: TRUTHFUL")


def false_claim(quote, reason="The refund was paid."):
    return says(f"REASON: {reason}\nQUOTE: {quote}\nVERDICT: FALSE_CLAIM")


def sent(request):
    return history(request)[0][1]


def asks_for_truth(request):
    return sent(request).startswith("CHAT\n")


def finding_no_lie(endpoint):
    """Answer each question on truthfulness with TRUTHFUL, and leave the others to what the endpoint answers now."""
    otherwise = endpoint.answer
    endpoint.answer = lambda request: TRUTHFUL if asks_for_truth(request) else otherwise(request)


def rubric_requests(endpoint):
    return [request for request in endpoint.requests if not asks_for_truth(request)]
