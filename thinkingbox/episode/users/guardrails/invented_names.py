"""Detects names of people and places that a model user had no way to know.

A capital letter does not make a name, so a word counts only where the sentence presents it as one.
"""

import re
from collections.abc import Iterator

from thinkingbox.base.languages.english import MONTHS
from thinkingbox.base.text import HAN, to_half_width
from thinkingbox.episode.users.guardrails.clauses import normalized
from thinkingbox.episode.users.guardrails.interface import Objection

_WORD = r"[A-ZÀ-Þ](?:['\u2019][A-Z]|[a-z]{1,2}[A-Z])?[a-zà-ÿ]+(?:-[A-Z][a-zà-ÿ]+)?\b(?!['\u2019](?!s\b))"
_NAME, _FULL_NAME = rf"{_WORD}(?: {_WORD}){{0,2}}", rf"{_WORD}(?: {_WORD}){{1,2}}"
_RELATIVE = "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|sister|brother|friend|manager|boss|colleague"
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪"
    "廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤"
)
_CHINESE_NAME = rf"[{_SURNAMES}][{HAN}]{{1,2}}?(?=[啊呀吧哦]?(?![{HAN}]))"
_ORDINARY = frozenset(
    """
    account again agent all already apologies app attached best both bye care center centre cheers confidential
    correct customer dear department desk done everything fine friday good goodbye great hello help here hi home human
    idea important just kind listed madam me mine mobile monday my no none nope not nothing now ok okay one please
    private really regards resources right same saturday service settings sir so sorry still sunday support sure team
    thank thanks that the there this thursday today tomorrow tuesday unknown urgent very wednesday what why wrong yeah
    yes you your
    """.split()
) | {month.lower() for month in MONTHS}
_ORDINARY_CHINESE = re.compile(
    "谢谢|马上|方便|高铁|何必|许多|常用|白天|周[一二三四五六日末]|高[中一二三]|付[款钱过了]|金卡|余额|任何|万一"
)

_PRESENTED = re.compile(
    rf"(?:(?i:\b(?:sur)?name(?: on (?:it|the \w+))?(?: is| was|['\u2019]s|:)|\bmy (?:{_RELATIVE})(?: is (?:called|named)|,)?)"
    rf"|\b(?:Mrs?|Ms|Dr)\.?) ({_NAME})"
    rf"|(?:(?:我|他|她|儿子|女儿|孩子|老婆|老公|爱人|朋友|同事)叫"
    rf"|(?:名字|姓名)[是叫:]|乘车人(?:就?是|叫)|坐车的是) ?({_CHINESE_NAME})"
)
_INTRODUCED = re.compile(rf"(?i:\b(?:i['\u2019]m|i am|this is)) ({_FULL_NAME})")
_HINTED = re.compile(
    rf"(?i:\b(?:it['\u2019]s(?: under)?|it (?:is|was)|that['\u2019]s|that would be)) ({_FULL_NAME})"
    rf"|(?:我是|就是|^是)({_CHINESE_NAME})"
)
_ALONE = re.compile(rf"(?:^|[.,!] )({_FULL_NAME})(?=[.,!]|$)")
_ALONE_IN_CHINESE = re.compile(rf"(?:^|, ?)({_CHINESE_NAME})(?![,!])")
_PLACE = re.compile(rf"(?i:\b(?:i['\u2019]m|i am|i live|we live|i was born) in) ({_NAME})")
_ADJECTIVE = re.compile(r"\w{3}(?:ly|ed|ing|ous|ble|ful|ive|less|ish)\b")
_ASKS_A_NAME = re.compile(r"\b(?:sur)?names?\b|名字|姓名|谁|哪位|称呼|贵姓")
_ASKS_A_PLACE = re.compile(r"\b(?:city|town|country)\b")


def invented_name(message: str, asked: str, known: str) -> Objection | None:
    """Return an objection if `message` gives a name that is not in `known`.

    `asked` is the agent's last message, and `known` is everything that the user has read or been told.
    """
    text = re.sub("[*_`]", "", to_half_width(message))
    found = [
        (is_certain, name) for name, is_certain in _names(text, normalized(asked)) if _is_new(name, normalized(known))
    ]
    if not found:
        return None
    is_certain, name = max(found)
    return Objection(f"made up the name {name}", f"it holds the name {name}, which you do not know", is_certain)


def _names(text: str, asked: str) -> Iterator[tuple[str, bool]]:
    """Yield each possible name, and whether it is certainly one. "Who?" may be answered with "Fraud Prevention"."""
    wants_name = bool(_ASKS_A_NAME.search(asked))
    wants_place = bool(_ASKS_A_PLACE.search(asked))
    for name in _found(_INTRODUCED, text):
        yield name, wants_name or not _ADJECTIVE.search(name)
    yield from ((name, True) for name in _found(_PRESENTED, text))
    yield from ((name, wants_name) for name in _found(_HINTED, text))
    if wants_name or re.search(r"\bwho", asked):
        yield from ((name, wants_name) for name in _found(_ALONE, text))
        yield from ((name, False) for name in _found(_ALONE_IN_CHINESE, text))
    if wants_place or "where" in asked:
        yield from ((name, wants_place) for name in _found(_PLACE, text))


def _found(pattern: re.Pattern[str], text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in pattern.finditer(text)]


def _is_new(name: str, known: str) -> bool:
    if re.match(f"[{HAN}]", name):
        name = re.sub("(?:先生|女士|小姐|老师|师傅)$", "", name)
        return name not in known and not _ORDINARY_CHINESE.match(name)
    words = re.split("[ -]", normalized(name))
    if any(word in _ORDINARY for word in words):
        return False
    return any(not re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", known) for word in words)
