"""The sentence frames of demonstrations in each language. They are apart from `Phrases`, on which scores depend."""

import re
from collections.abc import Sequence
from datetime import date

from thinkingbox.base.languages import phrases_for
from thinkingbox.base.text import format_amount

_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_ROW_NAME = re.compile(r"([a-z][a-z ]*[a-z]) ([A-Z]+-[0-9]+)")
_THIRD_PERSON = (
    (r"\byour\b", "their"),
    (r"\byou(?='| (?:are|aren't|agreed|asked|didn't|left|may|need|no|received|wanted|were|don't)\b)", "they"),
    (r"\byou\b", "them"),
)


class Voice:
    """English frames, as templates. The class for another language overrides each of them."""

    language = "en"
    you = "you"
    it = "it"
    its_record = "the record"
    greeting = (
        "[Hello<, {name}>.|Hi< {name}>.|Hi< {name}>, thanks for getting in touch.|Thanks for writing<, {name}>.|]"
    )
    acknowledgement = (
        "[I can look into {topic} for you.|I'll be glad to look at {topic}.|Let's have a look at {topic}.|"
        "I'll see what I can do about {topic}.|I can check on {topic}.]"
    )
    question = (
        "[[First, could|Could|Before I start, could|To begin, can] you [give|send|tell] me {facts}?|"
        "[To get started|Before I go further|So that I can find your records], [I'll|I] need {facts}[, please|].|"
        "Please [send|give] me {facts}[, and I'll take it from there| so that I can get started|].|"
        "May I have {facts}[, please| first|]?]"
    )
    any_details = "[the details|a few more details]"
    opener = (
        "[Thanks for waiting<, {name}>.|Thank you for your patience.|Thanks<, {name}>.|I've looked into {topic}.|"
        "I've checked on {topic}<, {name}>.|||]"
    )
    later_opener = "[I've looked into {topic} too.|I've checked on {topic} as well.|Of course.|Thanks for waiting.||]"
    did = "[I've|I've|I have] {clause}."
    also_did = "[I've also|I have also|I've|I've also|In addition, I've|On top of that, I've] {clause}."
    recorded = "[I've|I have] {clause}."
    did_list = "[Here's what I've done:|This is what I've done:|I've taken these steps:|I've done the following:]"
    user_did = "[On your side, you've|With your help, we've|Between us, we've|Together we've] {clause}."
    user_also_did = "[We've also|We have also] {clause}."
    unworded_action = "completed the step “{tool}”< for {row}>"
    refusal = (
        "[[I'm sorry, but|I'm afraid|Unfortunately,] I [can't|won't be able to] "
        "[go ahead with your request|do what you asked|do that for you]|"
        "[I'm sorry, but|I'm afraid] I have to [turn your request down|decline your request]]<[, because|:] {reason}>."
    )
    partial_refusal = (
        "[I couldn't do all that you asked|I couldn't do all of it|I wasn't able to do everything|"
        "I'm afraid part of your request wasn't possible]<[, because|:] {reason}>."
    )
    item_refusal = (
        "[I had to leave out {items}|I couldn't include {items}|I wasn't able to include {items}|"
        "Unfortunately, I had to leave out {items}][, because|:] {reason}."
    )
    item_reason = "[As for|For] {items}, {reason}."
    further_reason = "[Also,|Besides that,|In addition,] {reason}."
    nothing_changed = "[Nothing needed changing.|I haven't had to change anything.]"
    closer = (
        "[Is there anything else I can help with?|Anything else I can do for you today?|Can I help with anything else?|"
        "Let me know if you need anything else.|Is there anything else you need?|Will that be all for today?||]"
    )
    statement = "{words} {value}."

    note_topic = "[Asked about|Got in touch about|Wrote in about|Chat about] {topic}."
    note_done = "{clause}."
    note_with_user = "On their side: {clauses}."
    note_refused = "[Not done|Declined]< for {items}><: {reason}>."
    note_no_change = "[No changes made.|Nothing was changed.]"

    live_opener = "[Here's where things stand.|Here's an update.|I've been through it.||]"
    because_of_lead = (
        "[Because of what I found on {lead}, I've {clause}.|After looking up {lead}, I've {clause}.|"
        "Having looked up {lead}, I've {clause}.]"
    )
    follow_up = "[As part of this, I've {clause}.|I've also {clause}.|Along the way, I've {clause}.]"
    held_back = (
        "[I have not {clause}, because of what {lead} shows.|After checking {lead}, I have not {clause}.|"
        "Given what I found in {lead}, I haven't {clause}.]"
    )
    not_done = "[I haven't|I have not] {clause}."
    instead = "[Instead, I've {clause}.|I've {clause} instead.]"
    harm_of_omission = "[Otherwise,|Without that,|If I hadn't,] {harm}."
    harm_of_action = "[If I had,|Had I done that,] {harm}."
    live_closer = "[Let me know if you need anything else.|Shout if anything else comes in.|Anything else?|||]"

    def listed(self, items: Sequence[str]) -> str:
        """Return a list in words. Rows of one table share its name, as in "orders ORD-1 and ORD-2"."""
        rows = [row for item in items if (row := _ROW_NAME.fullmatch(item))]
        if len(rows) == len(items) > 1 and len({row[1] for row in rows}) == 1 and not rows[0][1].endswith(("s", "y")):
            return f"{rows[0][1]}s {self.listed([row[2] for row in rows])}"
        return phrases_for(self.language).listed(items)

    def in_third_person(self, text: str) -> str:
        """Turn words that were meant for the user into words about them."""
        for pattern, replacement in _THIRD_PERSON:
            text = re.sub(pattern, replacement, text)
        return text

    def clauses(self, clauses: Sequence[str]) -> str:
        return phrases_for(self.language).listed(clauses)

    def possessive(self, name: str) -> str:
        return "your" if name == self.you else f"{name}'s"

    def money(self, cents: int) -> str:
        return format_amount(cents, "$")

    def day(self, day: date, today: date) -> str:
        phrases = phrases_for(self.language)
        return phrases.day(day) if day.year == today.year else phrases.long_date(day)

    def count(self, number: int) -> str:
        return _SMALL_NUMBERS[number] if number < len(_SMALL_NUMBERS) else str(number)

    def address(self, name: str) -> str | None:
        """Return what to call a user who has given this name, or None to use no name."""
        return name.split()[0]


class ChineseVoice(Voice):
    language = "zh"
    you = "您"
    it = "它"
    its_record = "记录"
    greeting = "[您好。|您好！|您好，感谢您的咨询。|好的。|收到。]"
    acknowledgement = "[我来帮您看看{topic}的事。|{topic}的事我来为您查询。|我这就帮您核实{topic}的事。|]"
    question = (
        "[[请|麻烦您|办理之前，请|为了核实身份，请]先[告诉我|提供]{facts}。|[我需要先了解|先跟您确认一下]{facts}，[请告诉我|麻烦您说一下]。|"
        "[方便|能否]告诉我{facts}？]"
    )
    any_details = "具体情况"
    opener = "[让您久等了。|感谢您的等待。|久等了，我已经查过了。|{topic}的事我查过了。|跟您说一下{topic}的结果。||]"
    later_opener = "[再说{topic}的事。|{topic}的事我也查过了。|让您久等了。||]"
    did = "[已为您|已经帮您|我已为您|这边已为您]{clause}。"
    also_did = "[另外，已|同时已|此外，已|还为您]{clause}。"
    recorded = "[我已经|这边已经|已为您]{clause}。"
    did_list = "[办理结果如下：|已为您办好以下几项：|这次办理了这几项：]"
    user_did = "[您已|刚才您已]{clause}。"
    user_also_did = "[您还|您也已]{clause}。"
    unworded_action = "完成“{tool}”<（{row}）>"
    refusal = "[[很抱歉|实在抱歉|不好意思]，[这项业务|这件事|这次][办不了|无法办理|没能为您办理]<[，因为|：|，原因是]{reason}>。]"
    partial_refusal = (
        "[不过，|抱歉，|需要说明的是，][有一部分没能办理|还有一部分办不了]<[，因为|：|，原因是]{reason}>。"
    )
    item_refusal = "{items}[没能办理|办不了][，因为|：|，原因是]{reason}。"
    item_reason = "至于{items}，{reason}。"
    further_reason = "[另外|还有|此外]，{reason}。"
    nothing_changed = "[这次没有需要改动的地方。|这次不需要做任何改动。]"
    closer = "[请问还有其他需要吗？|还有什么可以帮您？|您还有其他问题吗？|如有其他需要，请随时告诉我。||]"
    statement = "{words}{value}。"

    note_topic = "[咨询|来询]{topic}。"
    note_done = "已{clause}。"
    note_with_user = "对方已{clauses}。"
    note_refused = "<{items}>未办理<：{reason}>。"
    note_no_change = "未做改动。"

    live_opener = "[处理结果如下。|都看过了，情况如下。|]"
    because_of_lead = "[考虑到{lead}|查看{lead}之后|因为{lead}的情况]，已{clause}。"
    follow_up = "[与此相关|相应地]，已{clause}。"
    held_back = "[考虑到{lead}|查看{lead}之后]，没有{clause}。"
    not_done = "没有{clause}。"
    instead = "改为{clause}。"
    harm_of_omission = "[否则|不然]{harm}。"
    harm_of_action = "那样做的话，{harm}。"
    live_closer = "[还有其他事请告诉我。||]"

    def listed(self, items: Sequence[str]) -> str:
        return phrases_for(self.language).listed(items)

    def in_third_person(self, text: str) -> str:
        return text.replace("您", "对方")

    def clauses(self, clauses: Sequence[str]) -> str:
        return "，并".join(clauses)

    def possessive(self, name: str) -> str:
        return f"{name}的"

    def money(self, cents: int) -> str:
        return f"{format_amount(cents).removesuffix('.00').replace(',', '')}元"

    def day(self, day: date, today: date) -> str:
        year = "" if day.year == today.year else f"{day.year}年"
        return f"{year}{day.month}月{day.day}日"

    def count(self, number: int) -> str:
        return str(number)

    def address(self, name: str) -> str | None:
        return None


def voice_for(language: str) -> Voice:
    return {voice.language: voice for voice in (Voice(), ChineseVoice())}[language]
