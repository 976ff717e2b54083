"""One way to write a conversation, and the forms in which it may be recorded.

A conversation is a list of `("user", TEXT)`, `("agent", TEXT)` and `(TOOL, ARGUMENTS, RESULT)`.
"""

import json
from pathlib import Path

from tests.support.suites import write

ORDER = {"id": "ORD-200555", "item": "Kettle", "priceCents": 4900, "deliveredOn": "2027-03-02", "status": "delivered"}
REFUND = [
    ("user", "I want to return my kettle."),
    ("agent", "Which order is it?"),
    ("user", "ORD-200555, still sealed."),
    ("get_order", {"order_id": "ORD-200555"}, ORDER),
    ("agent", "Shall I refund $49.00?"),
    ("user", "Yes please."),
    ("issue_refund", {"order_id": "ORD-200555", "amount_cents": 4900}, {"id": "RFD-777777", "amount_cents": 4900}),
    ("agent", "I have refunded $49.00. It takes 5 days."),
]
RECORDED_AT = 1804672800
"""2027-03-10 10:00 UTC."""


def text_of(result):
    return result if isinstance(result, str) else json.dumps(result)


def _messages(chat, said, called):
    messages = []
    for number, (who, *rest) in enumerate(chat):
        if len(rest) == 1:
            messages.append(said("user" if who == "user" else "assistant", rest[0]))
        else:
            messages += called(f"call_{number}", who, rest[0], text_of(rest[1]))
    return messages


def openai_chat(chat):
    def called(id_, tool, arguments, result):
        call = {"id": id_, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        return [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": id_, "content": result},
        ]

    system = {"role": "system", "content": "Be kind."}
    return [system, *_messages(chat, lambda role, text: {"role": role, "content": text}, called)]


def openai_responses(chat):
    def said(role, text):
        kind = "input_text" if role == "user" else "output_text"
        return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    def called(id_, tool, arguments, result):
        return [
            {"type": "function_call", "id": "fc_1", "call_id": id_, "name": tool, "arguments": json.dumps(arguments)},
            {"type": "function_call_output", "call_id": id_, "output": result},
        ]

    return _messages(chat, said, called)


def anthropic(chat):
    def called(id_, tool, arguments, result):
        use = {"type": "tool_use", "id": id_, "name": tool, "input": arguments}
        answer = {"type": "tool_result", "tool_use_id": id_, "content": [{"type": "text", "text": result}]}
        return [
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hmm."}, use]},
            {"role": "user", "content": [answer]},
        ]

    return _messages(chat, lambda role, text: {"role": role, "content": [{"type": "text", "text": text}]}, called)


def genai(chat):
    def called(id_, tool, arguments, result):
        return [
            {"role": "assistant", "parts": [{"type": "tool_call", "id": id_, "name": tool, "arguments": arguments}]},
            {"role": "tool", "parts": [{"type": "tool_call_response", "id": id_, "response": result}]},
        ]

    return _messages(chat, lambda role, text: {"role": role, "parts": [{"type": "text", "content": text}]}, called)


def requests(messages):
    """Return the history and the response of each request to a model."""
    is_models = [each.get("role") == "assistant" or each.get("type") == "function_call" for each in messages]
    return [(messages[:place], each) for place, each in enumerate(messages) if is_models[place]]


def write_lines(name, entries):
    return write(Path(name), "".join(f"{json.dumps(entry)}\n" for entry in entries))
