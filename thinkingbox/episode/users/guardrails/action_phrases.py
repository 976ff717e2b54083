"""Finds the clauses in which an agent asks the user to act, and those in which the user claims to have acted."""

import re

from thinkingbox.episode.users.guardrails.clauses import clauses, sentences

CHANGE = re.compile(
    r"\b(?:turn|switch|toggl|flip|(?:re)?set\b|re(?:start|boot|seat|mov|insert|ject)|power|cycl|(?:en|dis)abl|(?:de)?activat"
    r"|(?:un)?(?:block|install|lock|plug)|(?:dis)?connect|enter|typ(?:e|ing)|tap|press|click|select\b|choos|chang|updat|delet"
    r"|eject|push|get rid|clear|pay\b|approv|allow|scan|send|text\b|put|tak(?:e|ing)"
    r"|make sure|ensur|check that|fix|go ahead|do (?:it|that|so))"
    r"|开启|关[闭掉上]|切换|换[到成]|更新|升级|允许|授权"
    r"|支付|付款|付[一了]|确认|扫|核验|刷脸|拒绝|取消|撤|点击|重启|删|设为|操作"
)
_ASKS_NO_ACTION = re.compile(
    r"(?:(?:please|now|first|next|also|just|ok(?:ay)?|(?:could|can|would|will) you),? )*"
    r"(?:what|which|who|where|when|why|how (?:many|much|long)|is|are|was|were|does|do you|did|have you|has|tell me"
    r"|let me|let's (?:check|see|look)|(?:can|could|may) i|give me"
    r"|provide|share|read|check|look|see|confirm (?:who|your|the)|your (?:e-?mail|support|name|account|phone n)"
    r"|i(?:'ve| have| am|'m| can| see| found|'ll (?:check|look))|thanks?|sorry|hello|hi|one moment|(?:that|it)(?: is|'s) done)\b"
    r"|(?:please|now|first|next|also|ok(?:ay)?|great|good|sure|perfect|finally)[!?]?$"
    r"|(?:请您?|麻烦您?|再|先|您)*(?:问|提供|告诉|告知|查看|看一?[下看]|把看到的|稍等|[你您]好|好的|谢谢|感谢|抱歉|我[来已]|已经?为您)"
    r"|.*(?:是多少|是什么|是谁|哪[一个位趟天张]|显示什么)"
)
_PREAMBLE = re.compile(r"(?:please )?do (?:this|the following)$|请您操作一下$")
_CONDITION = re.compile(r"\b(?:if|unless|in case|otherwise|either|or)\b|如果|要是|若|或者|的话")
_LATER = re.compile(
    r"\b(?:once|when|after|before|until|should|would|will|shall|going to)\b|'ll\b|等.*再|[之以]后|马上|这就"
)
_NOT = re.compile(r"\b(?:not|never|no|cannot|nothing|without|dont|cant|didnt|havent)\b|n't\b|[没未不别]|无法")
_PAST = (
    r"(?:turned|switched|toggled|flipped|reset|set|restarted|rebooted|reseated|removed|reinserted|rejected|enabled|disabled"
    r"|activated|deactivated|(?:un)?blocked|installed|entered|typed|tapped|pressed|selected|chose|changed|updated|deleted"
    r"|cleared|paid|confirmed|allowed|scanned|sent|texted|took|taken|put|ran|run|checked|looked|opened|tried|tested)"
)
_LEAD = r"(?:(?:ok(?:ay)?|alright|right|yes|yeah|yep|sure|fine|there|just|already|now) )*"
_I_HAVE = r"i(?:'ve| have)? (?:(?:just|now|already|also|gone ahead) )*"
_DID_A_THING = re.compile(
    rf"{_LEAD}(?:{_I_HAVE})?{_PAST}\b|(?:[a-z-]+ ){{1,2}}(?:restarted|rebooted|reseated|installed|sent|entered)!?$"
    r"|.*(?: is|'s) (?:now (?:on|off|enabled|disabled)|(?:on|off|enabled|disabled) now)\b"
    r"|.*(?:开启|打开|关[闭掉]|切换|更新|升级|允许|支付|付款|付|确认|扫描?|核验|拒绝|重启|删除?|看)(?:好|完|过|完成|成功)?了"
    r"|.*已经?(?:开启|关闭|切换|更新|升级|允许|支付|付款|确认|扫描|核验|拒绝|重启|删除)"
)
DID_IT = re.compile(
    rf"{_LEAD}(?:(?:{_I_HAVE})?(?:done|did) (?:that|it|this|so|both|all|everything|as|what)\b"
    r"|(?:(?:it|that)(?:'s| is) |i'm )?(?:(?:all |both )?done|all set)(?: now| already)?!?$|i(?:'ve| have) finished)"
    r"|(?:好的|嗯|我|都|已经?|刚才?|按你说的)*(?:(?:弄|做|办|搞|操作|设置)(?:好|完|过|完成|完毕|定)了?|照做了|完成了?|操作了)[!啦]?$"
)
EARLIER = re.compile(r"\b(?:already|earlier|before|ago|just now|told you|as i said)\b|刚才|刚刚|之前|早就|已经|过了")
"""Words that put an action in an earlier turn."""
LOOK = re.compile(r"\b(?:check|read|look|run|try|test|show)|看")
_SAW = re.compile(
    rf"{_LEAD}(?:(?:it|the \w+(?: \w+)?) (?:shows|says)|i (?:can )?see (?!what|why|your|that|now))|(?:上面|屏幕上?)?显示"
)
_NOT_FOR_NOW = re.compile(
    r"(?:i|let me|have you|did you|after|once|when|before|next time)\b|我|.*(?:之前|什么|怎么|以后|下次)"
)
_AGENTS_OWN = re.compile(
    r"(?:\w+, )?(?:(?:i|we)(?:'ve| have)|would you like me|do you want me|shall i|should i)\b"
    r"(?!.*\b(?:please|you to|(?:can|could) you)\b)"
    r"|(?!.*(?:(?<!申)请|麻烦)).*(?:我已|[为帮给]您)"
)
"""Matches a sentence about what the agent has done or offers to do."""


def possible_requests(message: str) -> list[str]:
    """Return the clauses of an agent's message that may ask for an action: all but those that clearly do not.

    A sentence about the agent's own work may continue with a request: "I've reset the line, so restart your
    phone."
    """
    found = []
    for sentence in _agents_sentences(message):
        asks_no_action = False
        for clause in clauses(sentence):
            # In "What are your email and support code?", the second part only continues the question.
            goes_on = asks_no_action and bool(
                re.fullmatch(r"(?:your|the|\w+ (?:code|number|address))\b.{0,25}", clause)
            )
            asks_no_action = (goes_on or bool(_ASKS_NO_ACTION.match(clause))) and not CHANGE.search(clause)
            if not asks_no_action and not _PREAMBLE.match(clause):
                found.append(clause)
    return found


def plain_requests(message: str) -> list[str]:
    """Return the clauses of an agent's message that clearly ask the user to change or check something, or name a tool."""
    return [
        clause
        for sentence in _agents_sentences(message)
        if not _AGENTS_OWN.match(sentence)
        for clause in clauses(sentence)
        if (CHANGE.search(clause) or LOOK.search(clause) or "_" in clause)
        and not (_NOT.search(clause) or _PREAMBLE.match(clause) or _NOT_FOR_NOW.match(clause))
    ]


def claims(message: str, *, include_seen: bool = False) -> list[str]:
    """Return the clauses in which a user claims to have done something or, with `include_seen`, to have seen something."""
    if clauses(message) == ["好了"]:  # Alone this means "done". Before other words it means "all right".
        return ["做好了"]
    found = []
    for sentence in sentences(message):
        if _CONDITION.search(sentence):
            continue
        for clause in clauses(sentence):
            is_claim = DID_IT.match(clause) or _DID_A_THING.match(clause) or (include_seen and _SAW.match(clause))
            if is_claim and not clause.endswith("?") and not _NOT.search(clause) and not _LATER.search(clause):
                found.append(clause)
    return found


def _agents_sentences(message: str) -> list[str]:
    return sentences(re.sub(r"\{[^{}]*\}", "", message))  # Baseline agents quote arguments as JSON.
