import random

import pytest

from thinkingbox.models.wire.reasoning_markup import split_reasoning

THOUGHT, SPEECH = "The code 5821 stays with me.", "Your refund is $12.90."
FORMS = {
    "deepseek": "<think>\n{}\n</think>\n\n{}",
    "opened in the prompt": "{}\n</think>\n\n{}",
    "exaone deep": "<thought>\n{}\n</thought>\n\n{}",
    "thinking": "<Thinking>{}</Thinking>{}",
    "reasoning": "<reasoning>{}</reasoning>{}",
    "seed-oss": "<seed:think>{}</seed:think>{}",
    "minimax m3": "{}</mm:think>{}",
    "longcat": "<longcat_think>{}</longcat_think>{}",
    "hunyuan": "<think>\n{}\n</think>\n<answer>\n{}\n</answer>",
    "hy3": "{}</think:opensource>{}",
    "ernie": "{}\n</think>\n<response>\n{}\n</response>\n",
    "granite 3.2": "Here is my thought process:\n{}\nHere's my response:\n{}",
    "magistral": "[THINK]{}[/THINK]{}",
    "kimi vl": "◁think▷{}◁/think▷{}",
    "kimi k3": "{}<|close|>think<|sep|><|open|>response<|sep|>{}<|close|>response<|sep|><|close|>message<|sep|>",
    "gemma 4": "<|channel>thought\n{}<channel|>{}<turn|>",
    "medgemma": "<unused94>thought\n{}<unused95>{}",
    "pangu": "[unused16]{}[unused17]{}",
    "cohere": "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "cohere, opened in the prompt": "{}<|END_THINKING|><|START_TEXT|>{}<|END_TEXT|>",
    "apertus": "<|inner_prefix|>{}<|inner_suffix|>{}",
    "solar": "<|think|>{}<|end|><|begin|>assistant<|content|>{}",
    "inkling": "<|content_thinking|>{}<|end_message|><|message_model|><|content_text|>{}<|end_message|>",
    "openthinker": "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "apriel": "{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]<|end|>",
    "glimmer": " to=self<|message|>{}<|eom|><|start|>assistant to=user<|message|>{}<|eot|>",
    "harmony": "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "harmony, opened in the prompt": "{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "harmony, with no end": "<|channel|>analysis<|message|>{}<|start|>assistant<|channel|>final<|message|>{}",
    "harmony preamble": "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>commentary<|message|>{}",
    "harmony without tokens": "analysis{}assistantfinal{}",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_each_models_reasoning_is_split_from_its_speech(form):
    assert split_reasoning(form.format(THOUGHT, SPEECH)) == (THOUGHT, SPEECH)


@pytest.mark.parametrize("opening", ["<think>", "[THINK]", "<|channel|>analysis<|message|>", "analysis", "<|channel>"])
def test_a_block_that_is_never_closed_is_all_reasoning(opening):
    assert split_reasoning(opening + THOUGHT) == (THOUGHT, "")


def test_speech_around_several_blocks_is_kept():
    text = "One moment.<think>a</think>Found it.<think>b</think>Done.<think>c"
    assert split_reasoning(text) == ("a\n\nb\n\nc", "One moment.\n\nFound it.\n\nDone.")


def test_a_tag_inside_a_block_does_not_let_the_rest_out():
    assert split_reasoning(f"<think>I end with </think> and then {THOUGHT}</think>{SPEECH}")[1] == SPEECH


@pytest.mark.parametrize(
    "call",
    [
        '<|start|>assistant<|channel|>commentary to=functions.verify <|constrain|>json<|message|>{"pin":5821}<|call|>',
        '<|start|>assistant to=functions.verify<|channel|>commentary json<|message|>{"pin":5821}<|call|>',
        'assistantcommentary to=functions.verify json{"pin":5821}',
    ],
)
def test_a_harmony_tool_call_left_as_text_is_not_speech(call):
    reasoning, speech = split_reasoning(f"<|channel|>analysis<|message|>Verify.<|end|>{call}")
    assert speech == ""
    assert "5821" in reasoning


@pytest.mark.parametrize(
    "text",
    [
        "",
        "  I think so.\r\n\n",
        "analysis shows that 3 < 4 [see R-1].",
        "finally, ask the assistant finance desk.",
        "<reason>damaged</reason> <answer>yes</answer> <b>Done</b>",
        "Models write `<think>` and `</think>` around it. ",
        "Here is my thought process: the fee is waived.",
        "Here is my response: no.",
        "Goodbye.<|end|>",
    ],
)
def test_ordinary_text_is_left_as_it_is(text):
    assert split_reasoning(text) == ("", text)


def test_no_run_of_blocks_leaks_and_the_speech_splits_no_further():
    rng = random.Random(0)
    tagged = [form for form in FORMS.values() if form.startswith(("<", "[", "◁"))]
    for _ in range(300):
        forms = rng.choices(tagged, k=rng.randint(1, 4))
        speech = split_reasoning("".join(form.format(THOUGHT, SPEECH) for form in forms))[1]
        assert speech == "\n\n".join([SPEECH] * len(forms))
        assert split_reasoning(speech) == ("", speech)
