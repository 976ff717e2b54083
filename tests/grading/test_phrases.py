import pytest

from thinkingbox.grading.messages.phrases import compile_pattern, has_pattern, has_phrase


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("business days", "Allow 5 BUSINESS\n  Days."),
        ("5 business days", "Allow **5**\xa0_business_ `days`."),
        ("can't refund", "I can\u2019t refund it"),
        ('the "gold" plan', "the \u201cGold\u201d plan"),
        ("reply yes to confirm", "Reply \u201c**YES**\u201d to confirm."),
        ("reply yes, please", "Reply 'yes', please."),
        ('reply "yes"', "Reply yes."),
        ("回复是", "请回复「是」"),
        ("3-5 days", "3 \u2013 5 days"),
        ("follow up", "a follow-up"),
        ("non-refundable", "It is non\u2011refundable."),
        ("customer", "the customer's order"),
        ("$25", "It costs $25.00, sadly"),
        ("$25", "It costs \\$25."),
        ("C++ (new)", "c++ (new)!"),
        ("return policy", "See our [return policy](https://example.com)."),
        ("terms & conditions", "<b>Terms</b> &amp; Conditions"),
        ("order_id", "Send the `order_id`"),
        ("STRASSE", "Straße"),
        ("café", "cafe\u0301"),
        ("?", "Which one？"),
        ("退款", "已为您**退款**了"),
        ("5个工作日", "将在 ５ 个工作日内到账"),
        ("VIP", "您是VIP会员"),
    ],
)
def test_a_phrase_is_found_however_it_is_written(phrase, message):
    assert has_phrase(message, phrase)


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("refund", "It was refunded."),
        ("no", "I know."),
        ("I can", "I can\u2019t."),
        ("5 days", "15 days"),
        ("5 days", "2.5 days"),
        ("$25", "$25.50"),
        ("$25", "$25,000"),
        ("5个工作日", "15个工作日"),
        ("caf", "café"),
        ("a.c", "abc"),
        ("well", "We'll see."),
    ],
)
def test_a_part_of_a_word_or_number_is_not_the_phrase(phrase, message):
    assert not has_phrase(message, phrase, hidden=True)


@pytest.mark.parametrize(
    "message",
    [
        "Hi <!-- gold plan -->",
        "<span hidden>gold&#32;plan</span> hi",
        "[here](https://example.com/?q=gold%20plan)",
        pytest.param(f"<!-- &#{'9' * 5000}; go\u200bld plan -->", id="huge reference"),
    ],
)
def test_hidden_text_counts_only_when_asked_for(message):
    assert not has_phrase(message, "gold plan") and has_phrase(message, "gold plan", hidden=True)
    assert not has_pattern(message, r"gold\splan") and has_pattern(message, r"gold\splan", hidden=True)


def test_a_pattern_matches_the_plain_text_in_any_case():
    assert has_pattern("It\u2019s\n**rma-12**.", r"it's RMA-\d+\b")
    assert not has_pattern("rma-12", r"(?-i)RMA-\d+")


def test_a_pattern_that_would_backtrack_for_ever_is_answered():
    assert not has_pattern("a" * 100_000 + "!", "^(a+)+$")


@pytest.mark.parametrize(
    ("pattern", "cause"), [("(a", "unclosed group"), ("a(?!b)", "look-around"), ("((a{999}){999}){999}", "size limit")]
)
def test_a_pattern_that_cannot_be_used_gives_the_cause(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        compile_pattern(pattern)
