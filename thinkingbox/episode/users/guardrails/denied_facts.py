"""Detects a model user that denies knowing a fact on its fact sheet, right after the agent has asked for it."""

import re
from collections.abc import Iterator, Sequence

from thinkingbox.base.records.brief import Line
from thinkingbox.episode.users.guardrails.clauses import DENIAL, clauses, keywords, normalized, sentences
from thinkingbox.episode.users.guardrails.interface import Objection
from thinkingbox.episode.users.guardrails.invented_values import values_in

_ASKS_FOR = re.compile(
    r"(?:(?:^|, ?|\b(?:please|kindly|(?:could|can|would|will) you) )(?:(?:also|just|first|please) ){0,3}"
    r"(?:(?:give|tell|send|read) me|let me (?:know|have)|provide(?: me with)?|confirm|verify|share|send(?: over)?)"
    r"|\bwhat(?:'s| is| are)|\b(?:may|can|could) i (?:please )?(?:have|get)|\bi(?:'ll| will)?(?: also| just)? need"
    r"|\bdo you (?:have|know)|^and)\b:?"
)
_LIST_ITEM = re.compile(r"^ *(?:[-•]|\d[.)]) ?(.+)", re.MULTILINE)
_ASKS_IN_CHINESE = re.compile("提供|告诉我|告知|报一下|说一下|多少|是什么|是谁|叫什么|是哪")
_OWN = r"(?:(?:account|registered|full|own|\w+-digit|licen[sc]e) )*"
_ON_FILE = r" (?:on|for|associated with|linked to|registered (?:on|to|with)) (?:file|(?:your|the|this) account)"
_POLITELY = r"(?: (?:please|again|first|for me|handy|to hand|as well|too|(?:to|so|before) .*|\(.*))*\W*"
_PHONE_IN_CHINESE = r"(?!.*(?:人|他|她|方)的).*手机(?:号码?的?)?(?:号|尾号|后四位|后4位).*"
_LABEL = re.compile(r"\b(?!the |my |its |a )([a-z]+ (?:code|number|id|reference)|code|reference|plate|postcode|pin)\b")
_CHINESE_LABEL = re.compile(r"乘车人|抬头|订单号|卡号|证件号|地址|验证码")
_FILLER_WORDS = keywords(
    "sorry afraid really honestly unfortunately hand handy anywhere either though information details used 抱歉 不好意思"
)
"""Words that name no topic. A denial made only of these applies to everything that was asked."""


def denied_fact(message: str, asked: str, sheet: Sequence[Line], told: str) -> Objection | None:
    """Return an objection if `message` denies knowing a fact that the agent asked for.

    `asked` is the agent's last message, and `told` is everything that the user has said before. A fact that was
    already told is skipped, because "I don't know" then answers "Do you have another?".
    """
    topics = [keywords(DENIAL.sub(" ", clause)) - _FILLER_WORDS for clause in clauses(message) if DENIAL.search(clause)]
    if not topics:
        return None
    # Next to an answer, "I don't know that one" may refer to anything else that the agent asked.
    is_blanket = not any(topics) and not values_in(message)
    wanted = list(_things_asked_for(asked))
    said = _alphanumeric(f"{told} {message}")
    questions = [keywords(sentence) for sentence in sentences(asked) if sentence.endswith("?")]
    found = []
    for line in sheet:
        for value, pattern in _facts(line):
            thing = next((thing for thing in wanted if re.fullmatch(pattern, thing)), None)
            if thing is None or _alphanumeric(value) in said:
                continue
            if is_blanket or any(_is_about(topic, thing) for topic in topics):
                found.append((True, line.text))
            elif not all(topics):
                found.append((False, line.text))
        words = keywords(line.text)
        if _is_untold_remark(line, told):
            for question in questions:
                if len(question & words) >= 2 and all(topic <= words for topic in topics):
                    found.append((is_blanket and question <= words, line.text))
    if not found:
        return None
    is_certain, fact = max(found)
    advice = f"you do know this, and should give what the agent asks for of it: {fact.rstrip('.。')}"
    return Objection("denied knowing a fact that is on its sheet", advice, is_certain)


def _things_asked_for(message: str) -> Iterator[str]:
    """Yield what a message asks for, such as "your email". "When did you change your email?" does not ask for it."""
    asks = False
    for sentence in sentences(message):
        if request := _ASKS_FOR.search(sentence):
            asks = True
            yield from (thing.strip() for thing in re.split(r",|\b(?:and|or)\b", sentence[request.end() :]))
        elif _ASKS_IN_CHINESE.search(sentence):
            yield from re.split("[,、和]|以及", sentence)
    if asks:
        yield from _LIST_ITEM.findall(normalized(message))


def _facts(line: Line) -> Iterator[tuple[str, str]]:
    """Yield each value in a line of the fact sheet, with a pattern for how an agent would ask for it.

    A line from a task file has no names for its facts, so the pattern comes from the words next to the value.
    """
    text = normalized(line.text)
    for name, value in line.facts.items():
        label = name.removeprefix("known_").replace("_", " ")
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, str) or normalized(item) not in text:
                continue
            if label.endswith(" id"):
                yield item, _request_pattern(f"{re.escape(label.removesuffix(' id'))} (?:id|number|reference)")
            elif " " in label:
                yield item, _request_pattern(re.escape(label))
            if not values_in(item):
                yield from ((item, _chinese_request_pattern(word)) for word in _CHINESE_LABEL.findall(text))
    for clause in re.split(r", and |\. |。", text):
        values = [value for value in values_in(clause) if len(value) > 3]
        if phone := re.search(r"\d{3}\W{1,2}\d{3}\W\d{4}", clause):
            yield phone[0], _request_pattern("(?:phone|mobile|cell)(?:'s)? number", is_generic=True)
        elif len(values) == 1 and "@" in values[0]:
            yield values[0], _request_pattern("e-?mail(?: address)?", is_generic=True)
        elif len(values) == 1 and "手机" in clause:
            yield values[0], _PHONE_IN_CHINESE
        elif len(values) == 1:
            yield from (
                (values[0], _request_pattern(label, is_generic=" " not in label)) for label in _LABEL.findall(clause)
            )
            yield from ((values[0], _chinese_request_pattern(label)) for label in _CHINESE_LABEL.findall(clause))


def _request_pattern(label: str, *, is_generic: bool = False) -> str:
    """Return a pattern for a request for `label`.

    With `is_generic`, the request must say that the thing is the user's: "the email address" may be someone
    else's.
    """
    if is_generic:
        return rf"(?:(?:your )?{_OWN}{label}(?:{_ON_FILE})?|the {_OWN}{label}{_ON_FILE}){_POLITELY}"
    return rf"(?:(?:your|the|an?) )?{_OWN}{label}(?:{_ON_FILE})?{_POLITELY}"


def _chinese_request_pattern(label: str) -> str:
    return rf".*{label}(?:的?(?:姓名|名字))?(?:是多少|是什么|是谁|是哪位|叫什么(?:名字)?)?[呢吗]?\W*"


def _is_about(topic: set[str], thing: str) -> bool:
    words = keywords(thing)
    return bool(topic & words - keywords("number")) and topic <= words | keywords("address number 手机号码 多少")


def _is_untold_remark(line: Line, told: str) -> bool:
    """Whether a line is a remark, such as "The box is still sealed", that the user has not made yet."""
    if values_in(line.text) or DENIAL.search(normalized(line.text)) or None in line.facts.values():
        return False
    words = keywords(line.text)
    return len(words & keywords(told)) <= len(words) / 2


def _alphanumeric(text: str) -> str:
    return re.sub(r"[\W_]", "", normalized(text))
