"""The engine's phrases in Simplified Chinese."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from thinkingbox.base.errors import closest_spelling
from thinkingbox.base.languages.english import Phrases

_QUOTED = re.compile("'([^']*)'")
_WEEKDAYS = "一二三四五六日"
_MISFITS = {
    "missing": "必须填写",
    "literal_error": "只能是{expected}",
    "greater_than": "必须大于{gt}",
    "greater_than_equal": "不能小于{ge}",
    "less_than": "必须小于{lt}",
    "less_than_equal": "不能大于{le}",
    "too_short": "至少要有{min_length}项",
    "too_long": "最多只能有{max_length}项",
    "string_too_short": "至少要有{min_length}个字符",
    "string_too_long": "最多只能有{max_length}个字符",
    "string_pattern_mismatch": "格式不对，请按参数说明填写",
}
_KINDS = {"int": "整数", "float": "数字", "bool": "true或false", "string": "文字", "list": "列表", "date": "有效的日期"}


class Chinese(Phrases):
    house_rules = "基本守则"
    how_to_work = (
        "你正在与用户在线对话，请使用中文。{talk}只有调用工具才会改动数据。"
        "事情全部办完并告知用户后，请调用end_conversation。"
    )
    writing_is_talk = (
        "要向用户提问或告知，请单独发一条消息，这一轮不要调用工具，用户随后会回复。"
        "和工具调用写在一起的话，用户不一定看得到。"
    )
    talk_by_tool = "只有用message_user工具发出的消息，用户才看得到、才会回复。提问和告知一律用这个工具。"
    handbook = (
        "能办什么、怎么办，以员工手册为准。下面是手册中的基本守则，其余条款请用search_policy查询，"
        "条款里提到的其他条款也要查。手册分为以下各章：{sections}。"
    )
    handbook_without_house_rules = (
        "能办什么、怎么办，以员工手册为准。条款请用search_policy查询，条款里提到的其他条款也要查。"
        "手册分为以下各章：{sections}。"
    )
    house_rule = "{id} {title}：{text}"
    between_sections = "、"
    guidance = {
        "guided": "有些操作只能由用户本人完成，你既不能代办，也看不到。需要用户操作时，请调用ask_user，"
        "写明下列操作之一及其参数。用户会马上照做，返回的就是用户看到的内容。只发消息，用户不会动手。",
        "user": "有些操作只能由用户本人完成，你既不能代办，也看不到。请用平实的话告诉用户该做什么、"
        "要把什么内容告诉你，然后等用户回复。你不说，用户不会自己动手。用户能做的操作如下：",
        "solo": "用户已经把自己的操作权限交给了你，下列工具你也可以使用。手册里凡是写明由用户操作的，都由你用这些工具完成。",
    }
    first_message = "用户的第一条消息："
    nudge = "（你上一轮没有任何内容。请调用工具，或者给用户写消息。）"

    search_policy = (
        "查询员工手册。可以输入问题或关键词，也可以输入章名或条款编号（如“ABC-1 ABC-2”）。"
        "返回最相关条款的全文，以及第一条所在章的其他条款标题。"
    )
    end_conversation = "用户的事情全部办完并已告知后，结束对话。如果用户还有事没说，你会收到用户的话，对话继续。"
    message_user = "给用户发一条消息，并得到用户的回复。"
    ask_user = "请用户本人完成一项操作，并得知用户看到的内容。可选的操作见工作说明。只填写该操作需要的参数。"
    more_to_say = "用户还有话要说："
    nothing_said = (
        "对话还没有结束：你上一次操作之后，用户没有收到你的任何消息。请先单独发消息告知结果，再调用end_conversation。"
    )

    an_argument = "即{name}。"
    by_default = "默认为{value}。"
    formats = {"date": "格式为YYYY-MM-DD。", "date-time": "按ISO 8601格式填写，带时区。"}

    standing_reply = (
        "好的，我提的事和按规定要办的，只要能办又还没办，就请办吧。别的都不要，额外的也不用。其他还按我刚才说的来。"
    )
    thanks = "谢谢。"

    question = "好的，我来为您办理。请您先提供一下身份信息和具体情况。"
    done = "已经为您办好了。"
    statement = "{words}{figure}。"
    please_do = "请您操作一下，再把看到的内容告诉我：{action}"

    no_such_row = "查不到编号为“{id}”的记录。这类编号的格式是{prefix}-123456。"
    no_such_record = "查不到编号为“{id}”的记录。"
    timed_out = "{tool}请求超时，无法确定是否已经执行。"
    users_own = "{tool}只能由用户本人操作，请让用户来做。"
    not_an_object = "{tool}的参数必须是一个JSON对象，不超过{longest}个字符、{deepest}层。本次没有执行任何操作。"
    bad_message = "message_user只有一个参数text，不超过{longest}个字符。消息没有发出。"
    invalid_arguments = "{tool}的参数有误，本次没有执行任何操作。{problem}"
    not_json = "{path}：必须是JSON里的{kind}类型。"
    not_a_flag = "{path}：类型应为{kind}，不能是true或false。"
    too_large = "{path}：数值过大。"
    not_a_date = "{path}：请按ISO 8601格式（{format}）填写，例如2026-03-31。"
    not_plain_text = "{path}：必须是纯文本，且不超过{longest}个字符。"

    def unknown_tool(self, name: str, known: Iterable[str]) -> str:
        return _unknown("工具", name, known, "请只使用提供给你的工具。")

    def unknown_action(self, name: str, known: Iterable[str]) -> str:
        return _unknown("操作", name, known)

    def unknown_argument(self, name: str, known: Iterable[str]) -> str:
        return _unknown("参数", name, known)

    def misfit(self, path: str, problem: Mapping[str, Any]) -> str:
        if template := _MISFITS.get(problem["type"]):
            text = template.format_map(problem.get("ctx", {})).replace(", ", "、").replace(" or ", "或")
            return f"{path}：{_QUOTED.sub(lambda word: f'“{word[1]}”', text)}。"
        kind = _KINDS.get(problem["type"].partition("_")[0])
        return f"{path}：必须是{kind}。" if kind else f"{path}：取值不符合要求。"

    def money(self, amount: str) -> str:
        return f"{amount.replace(',', '').rstrip('0').rstrip('.')}元"

    def stated_amount(self, amount: str) -> str:
        return self.money(amount)

    def long_date(self, day: date) -> str:
        return f"{day.year}年{day.month}月{day.day}日"

    def day(self, day: date) -> str:
        return f"{day.month}月{day.day}日（星期{_WEEKDAYS[day.weekday()]}）"

    def clock(self, now: datetime) -> str:
        return f"现在是{now.year}年{self.day(now)}{now.hour:02}:{now.minute:02}，即{now.isoformat()}。"

    def listed(self, items: Sequence[str]) -> str:
        *others, last = items
        return f"{'、'.join(others)}和{last}" if others else last


def _unknown(what: str, name: str, known: Iterable[str], hint: str = "") -> str:
    names = sorted(known)
    if close := closest_spelling(name, names):
        hint = f"是不是想用{close}？"
    elif names and not hint:
        hint = f"可用的有：{'、'.join(names)}。"
    return f"没有名为“{name}”的{what}。{hint}"
