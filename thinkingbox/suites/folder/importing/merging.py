"""Joins exchanges into conversations. A log has one for each request to a model, and each repeats the history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.records.serialization import digest
from thinkingbox.suites.folder.importing.conversation import (
    Call,
    Conversation,
    Exchange,
    Item,
    Message,
    Result,
    signature,
)


def conversations_in(exchanges: Sequence[Exchange], errors: ErrorCollector) -> list[Conversation]:
    whole = list(_with_kept_histories(exchanges, errors))
    # A later request repeats a call, but not what the call's own span said of it.
    failed = {
        signature(call) for each in whole for call in each.items if isinstance(call, Call) and call.id and call.failed
    }
    joined = []
    for same_id in _grouped(whole, lambda each: each.conversation_id):
        for group in _grouped(_longest(same_id), lambda each: each.conversation_id or each.trace_id or id(each)):
            joined += _joined(group)
    # Some frameworks give each turn an id of its own.
    return [Conversation(each.place, _paired(each.items, failed), each.time) for each in _longest(joined)]


def _grouped(exchanges: Iterable[Exchange], key: Callable[[Exchange], object]) -> list[list[Exchange]]:
    groups = defaultdict(list)
    for each in exchanges:
        groups[key(each)].append(each)
    return list(groups.values())


def _with_kept_histories(exchanges: Iterable[Exchange], errors: ErrorCollector) -> Iterator[Exchange]:
    """Give each request that continues an earlier response the history that the provider kept for it."""
    by_response: dict[str, Exchange] = {}
    for each in _in_order_of_time(exchanges):
        if each.continues and each.continues not in by_response:
            errors.add(each.place.error(f"This continues the response {each.continues[:80]!r}, which is not recorded."))
            continue
        earlier = by_response[each.continues].items if each.continues else []
        by_response[each.response_id] = replace(each, history=[*earlier, *each.history])
        yield by_response[each.response_id]


def _in_order_of_time(exchanges: Iterable[Exchange]) -> list[Exchange]:
    listed = list(exchanges)
    if all(each.time for each in listed):
        listed.sort(key=lambda each: each.time.timestamp() if each.time else 0)
    return listed


def _longest(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Drop each exchange whose history another one goes on from. Of two with one history, the later is a retry."""
    by_history = {}
    beginnings: set[str] = set()
    for each in exchanges:
        *shorter, whole = accumulate(_signatures(each.history), lambda past, item: digest([past, item]), initial="")
        if each.response or whole not in by_history:
            by_history[whole] = each
        beginnings.update(shorter[1:])
    return [each for history, each in by_history.items() if history not in beginnings]


def _joined(group: Sequence[Exchange]) -> list[Exchange]:
    """Join the exchanges of one conversation or trace that repeat only a part of the history, or none of it.

    A request with another system prompt and no shared history is a side job, such as writing a title. It is dropped
    unless it calls tools.
    """
    chains: list[Exchange] = []
    for each in _in_order_of_time(group):
        for place, chain in enumerate(chains):
            overlap = _overlap(_signatures(chain.items), _signatures(each.items))
            if overlap or (each.conversation_id and _system_prompt(each) == _system_prompt(chain)):
                chains[place] = replace(chain, history=[*chain.items, *_after(each.items, overlap)], response=[])
                break
        else:
            chains.append(each)
    return [chain for chain in chains if any(isinstance(item, Call) for item in chain.items)] or chains


def _signatures(items: Iterable[Item]) -> list[str]:
    return [signature(item) for item in items if _is_in_the_chat(item) and not isinstance(item, Result)]


def _is_in_the_chat(item: Item) -> bool:
    return not (isinstance(item, Message) and item.role == "system")


def _system_prompt(exchange: Exchange) -> Item | None:
    return next((item for item in exchange.history if not _is_in_the_chat(item)), None)


def _overlap(earlier: list[str], later: list[str]) -> int:
    """Return how many items the end of one list shares with the start of the next."""
    return next((size for size in range(min(len(earlier), len(later)), 0, -1) if earlier[-size:] == later[:size]), 0)


def _after(items: Sequence[Item], count: int) -> list[Item]:
    """Return the items after the first `count` messages and calls. All results stay, since their calls may lack them."""
    kept: list[Item] = []
    for item in filter(_is_in_the_chat, items):
        if count and not isinstance(item, Result):
            count -= 1
        elif not count or (isinstance(item, Result) and item.call_id):
            kept.append(item)
    return kept


def _paired(items: Iterable[Item], failed: set[str]) -> list[Message | Call]:
    """Put each result in its call: the first unanswered one with its id, or else the first, if either has no id."""
    paired: list[Message | Call] = []
    waiting: dict[int, Call] = {}
    for item in filter(_is_in_the_chat, items):
        if isinstance(item, Result):
            places = [place for place, call in waiting.items() if call.id == item.call_id]
            places += [place for place, call in waiting.items() if not (call.id and item.call_id)]
            if places:
                call = waiting.pop(places[0])
                paired[places[0]] = replace(call, result=item.value, failed=call.failed or item.failed)
        elif isinstance(item, Call):
            waiting[len(paired)] = replace(item, failed=item.failed or signature(item) in failed)
            paired.append(waiting[len(paired)])
        else:
            paired.append(item)
    return paired
