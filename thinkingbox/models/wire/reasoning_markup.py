"""Separates a model's reasoning from its speech, when a server has left both in one text.

Every format is a sequence of four kinds of marker, so one pass reads them all without knowing the model.
"""

import re

# DeepSeek, Qwen, GLM, Kimi K2, Nemotron, Phi, Granite, ERNIE, OLMo and most others write `<think>`. Seed-OSS, MiniMax
# and LongCat put a prefix on it and Hunyuan a suffix. EXAONE Deep writes `<thought>`.
_TAG_NAME = r"(?i:(?:seed:|mm:|longcat_)?think(?::\w{1,32})?|thinking|thought|reasoning)"

# A header of gpt-oss's Harmony format names a channel, and for a tool call a recipient, before or after the channel.
_ROLE = r"(?:<\|start\|>\s?assistant\s?)?"
_RECIPIENT = r" ?to=[\w.-]{1,128} ?"
_HEADER_END = r"(?:[^<\n]{0,160}(?:<\|constrain\|>[^<\n]{0,32})?<\|message\|>)?"

_OPENS_REASONING = (
    rf"(?<!`)<{_TAG_NAME}>",  # In backticks, a tag is being talked about.
    r"\[THINK\]",  # Magistral, Ministral
    r"◁think▷",  # Kimi VL
    r"<\|open\|> ?think ?<\|sep\|>",  # Kimi K3
    r"<\|channel>(?:thought\b)?",  # Gemma 4
    r"<unused94>(?:thought\b)?",  # MedGemma
    r"\[unused16\]",  # openPangu
    r"<\|START_THINKING\|>",  # Cohere
    r"<\|inner_prefix\|>",  # Apertus
    r"<\|think\|>",  # Solar Open
    r"<\|content_thinking\|>",  # Inkling
    r"<\|begin_of_thought\|>",  # OpenThinker, Sky-T1
    rf"{_ROLE}to=self<\|message\|>",  # Muse Glimmer
    # Harmony. The user is shown neither the analysis nor a tool call that the server left as text.
    rf"{_ROLE}<\|channel\|>\s?analysis{_HEADER_END}",
    rf"{_ROLE}<\|channel\|>\s?commentary(?={_RECIPIENT})",
    rf"<\|start\|>assistant{_RECIPIENT}<\|channel\|>commentary{_HEADER_END}",
    # Harmony from a server that drops special tokens, where the words of a header run into the text.
    r"\Aanalysis(?=[A-Z\u4e00-\u9fff])|assistantanalysis",
    r"(?:\A|assistant)commentary(?= to=\w)",
)
_CLOSES_REASONING = (
    rf"</{_TAG_NAME}>(?!`(?!`))",
    r"\[/THINK\]",
    r"◁/think▷",
    r"<\|close\|> ?think ?<\|sep\|>",
    r"<channel\|>",
    r"<unused95>",
    r"\[unused17\]",
    r"<\|END_THINKING\|>",
    r"<\|inner_suffix\|>",
    r"<\|end_of_thought\|>",
)
_OPENS_ANSWER = (
    r"<\|open\|> ?response ?<\|sep\|>",
    r"<\|START_(?:RESPONSE|TEXT)\|>",
    r"<\|content(?:_text)?\|>",
    r"<\|begin_of_solution\|>",
    r"\[BEGIN FINAL RESPONSE\]",  # Apriel
    rf"{_ROLE}to=user<\|message\|>",
    # Commentary with no recipient is a preamble, which Harmony means for the user.
    rf"{_ROLE}<\|channel\|>\s?(?:final|commentary){_HEADER_END}",
    r"\Afinal(?=[A-Z\u4e00-\u9fff])|assistant(?:final|commentary)",
)
_ENDS_PART = (
    r"<\|close\|> ?(?:response|message) ?<\|sep\|>",
    r"<\|END_(?:RESPONSE|TEXT|OF_TURN_TOKEN)\|>",
    r"<\|(?:end|return|call|eom|eot|end_of_solution|end_message|message_model|content_model_end_sampling)\|>",
    r"<\|begin\|>assistant",
    r"<turn\|>",
    r"\[END FINAL RESPONSE\]",
)
_MARKER = (
    f"(?P<opens_reasoning>{'|'.join(_OPENS_REASONING)})|(?P<closes_reasoning>{'|'.join(_CLOSES_REASONING)})"
    f"|(?P<opens_answer>{'|'.join(_OPENS_ANSWER)})|(?P<ends_part>{'|'.join(_ENDS_PART)})"
)
# Most texts hold no marker, and this is far quicker to look for than the markers are.
_MAY_HOLD_A_MARKER = re.compile(r"[<\[◁]|assistant[afc]|\A(?:analysis|commentary|final)")
_GRANITE_REASONING = re.compile(r"\s*Here(?: is|'s) my thought process:")
_GRANITE_ANSWER = re.compile(r"Here(?: is|'s) my response:")
_TOOL_AS_RECIPIENT = re.compile(r"to=functions\.[\w.-]+")
_ANSWER_TAG = re.compile(r"</?(?:answer|response)>")


def split_reasoning(text: str) -> tuple[str, str]:
    """Return the reasoning in a text, and the speech. A text with no reasoning markup is returned as it is.

    A block that is never closed is reasoning to the end of the text. If a block is closed and was never opened, the
    chat template opened it in the prompt, so all that came before is reasoning.
    """
    # Granite 3.2 marks both parts in plain English. Either phrase alone could be meant for the user.
    opening = _GRANITE_REASONING.match(text)
    answer = _GRANITE_ANSWER.search(text) if opening else None
    if opening and answer:
        text = f"<think>{text[opening.end() : answer.start()]}</think>{text[answer.end() :]}"
    if not _MAY_HOLD_A_MARKER.search(text):
        return "", text

    reasoning: list[str] = []
    speech: list[str] = []
    in_reasoning = has_markup = False
    position = 0
    for marker in re.finditer(_MARKER, text):
        kind = marker.lastgroup
        current = reasoning if in_reasoning else speech
        current.append(text[position : marker.start()])
        never_opened = kind == "closes_reasoning" and not in_reasoning
        if never_opened or (kind == "opens_answer" and not has_markup):
            reasoning += speech
            speech = []
        in_reasoning = kind == "opens_reasoning"
        if in_reasoning:  # The header of a call that was left as text is all that names its tool.
            reasoning += _TOOL_AS_RECIPIENT.findall(marker[0])
        has_markup = has_markup or kind != "ends_part"
        position = marker.end()
    if not has_markup:
        return "", text
    current = reasoning if in_reasoning else speech
    current.append(text[position:])
    # Hunyuan, ERNIE and Granite 3.3 wrap what follows their reasoning in a tag.
    return _join_paragraphs(reasoning), _join_paragraphs(
        [piece for part in speech for piece in _ANSWER_TAG.split(part)]
    )


def _join_paragraphs(parts: list[str]) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())
