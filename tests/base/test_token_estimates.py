"""The estimate of tokens, against counts that real tokenizers gave."""

import pytest

from thinkingbox.base.records.events import MESSAGE_USER, Event, ToolSpec
from thinkingbox.base.token_estimates import episode_tokens, estimate_tokens

PROSE = (
    "Find the account by the customer's email address, ask for their six-digit support code, and check it. Until that "
    "succeeds, change nothing but tickets and reveal nothing from the account."
)
RECORD = (
    '{"id":"RFD-303241","payment_id":"PMT-995559","amount_cents":4507,"reason":"price_adjustment",'
    '"issued_at":"2027-03-25T22:19:00Z"}'
)
CHINESE = "账户被标记为需要人脸核验的，任何申请都无法支付、确认或核验。请旅客先完成人脸核验，再继续处理原来的申请，不要重新发起。"
RUSSIAN = "Здравствуйте, я хочу вернуть заказ, который пришёл вчера с повреждённой упаковкой."  # noqa: RUF001
OPENING = Event(actor="user", kind="message", text="Hello.")


@pytest.mark.parametrize(
    ("text", "qwen", "llama"),
    [(PROSE, 37, 37), (RECORD, 65, 48), (CHINESE, 38, 45), (RUSSIAN, 34, 26)],
    ids=["prose", "record", "Chinese", "Russian"],
)
def test_the_estimate_is_near_the_counts_of_qwen_and_llama_3(text, qwen, llama):
    assert estimate_tokens(text) == pytest.approx((qwen + llama) / 2, rel=0.15)


def test_the_prompt_has_the_instructions_the_tools_and_the_opening():
    bare = episode_tokens("", [], [Event(actor="user", kind="message")])
    tool = ToolSpec(name="look", description=PROSE, input_schema={})
    full = episode_tokens(PROSE, [tool], [OPENING.model_copy(update={"text": PROSE})])
    assert full.prompt - bare.prompt > 3 * estimate_tokens(PROSE) and full.completion == 0


def test_the_completion_has_results_and_replies_and_not_the_harnesss_last_word():
    def completion(result="", reply="", ending=""):
        events = [
            OPENING,
            Event(actor="agent", kind="call", tool="look", arguments={}, text=result),
            Event(actor="agent", kind="message", text="Is that all?"),
            Event(actor="user", kind="message", text=reply),
            Event(actor="harness", kind="end", text=ending),
        ]
        return episode_tokens("", [], events).completion

    assert completion(result=RECORD) - completion() == estimate_tokens(RECORD)
    assert completion(reply=PROSE) - completion() == estimate_tokens(PROSE)
    assert completion(ending=PROSE) == completion()


def test_a_message_is_longer_as_a_call_of_message_user():
    events = [OPENING, Event(actor="agent", kind="message", text="Hello.")]
    talking = [ToolSpec(name=MESSAGE_USER, description="", input_schema={})]
    assert episode_tokens("", talking, events).completion > episode_tokens("", [], events).completion
