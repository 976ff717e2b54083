from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kiosk
from thinkingbox import InputError
from thinkingbox.domain.sandbox.policy import parse_policy
from thinkingbox.domain.sandbox.policy_search import policy_index


def search(query):
    return [rule.id for rule in policy_index(tuple(kiosk.sandbox.setting(kiosk.KioskTerms(), {}).policy)).search(query)]


def test_figures_are_filled_in_and_only_house_rules_are_in_the_prompt():
    setting = kiosk.sandbox.setting(kiosk.KioskTerms(fee=123_456), {})
    assert setting.rules["PAS-2"].text == "Keep back $1,234.56, except from a gold member."
    assert "Verify the member" in setting.role and "Keep back" not in setting.role


def test_search_finds_by_word_stem_id_and_section():
    assert search("What's the handling FEES?")[0] == "PAS-2"
    assert search("pas-3 and GEN-2") == ["PAS-3", "GEN-2"]
    assert search("the Passes section")[:3] == ["PAS-1", "PAS-2", "PAS-3"]


def test_the_questions_that_validate_asks_are_not_indexed():
    assert search("long") == []


@given(st.text() | st.lists(st.sampled_from(['"', "*", "NEAR(", "OR", "-", "fee", "title:", "^", "\0"])).map(" ".join))
def test_no_query_is_a_syntax_error(query):
    assert len(search(query)) <= 5


def test_a_policy_saved_on_windows_reads_the_same(tmp_path):
    saved = tmp_path / "policy.md"
    saved.write_bytes(b"\xef\xbb\xbf" + kiosk.policy.read_bytes().replace(b"\n", b"\r\n").replace(b"# ", b"#\xc2\xa0"))
    assert replace(kiosk.sandbox, policy=saved).rules == kiosk.sandbox.rules


def test_a_policy_typed_with_a_chinese_keyboard_reads_the_same():
    plain = "## 退票\n### TP-1 手续费\n<!-- asked:要收费吗 -->\n收。"
    typed = "##\u3000退票\n###\u3000TP-1\u3000手续费\n<!-- asked：要收费吗 -->\n收。"
    assert parse_policy(typed) == parse_policy(plain) and parse_policy(typed)["TP-1"].questions == ("要收费吗",)


@pytest.mark.parametrize("heading", ["House rules", "House Rules", "基本守则"])
@pytest.mark.parametrize(("language", "promise"), [("en", "Its house rules follow"), ("zh", "下面是手册中的基本守则")])
def test_house_rules_are_in_the_prompt_in_any_language_and_promised_only_then(tmp_path, heading, language, promise):
    for section, held in {heading: True, "Basics": False}.items():
        (tmp_path / "policy.md").write_text(f"## {section}\n### AB-1 One\nBe brief.", encoding="utf-8")
        role = (
            replace(kiosk.sandbox, policy=tmp_path / "policy.md", language=language)
            .setting(kiosk.KioskTerms(), {})
            .role
        )
        assert ("Be brief." in role, promise in role) == (held, held)


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("## A\n### Refunds\ntext", "must start with an id"),
        ("### AB-1 One\nx\n### AB-1 Two\ny", "Two rules have the id AB-1"),
        ("### AB-1 One\nx\n<!-- to do\n### AB-2 Two\ny", "comment on line 3 has no -->"),
        ("### AB-1 One\nx\n<!--\n### AB-2 Two\n<!-- asked: z -->\ny\n-->", "comment on line 3 has no -->"),
        ("", "no rules"),
        ("### AB-1 One\n{fee:dollars}", "Invalid format specifier"),
        ("### AB-1 One\n{fe:money}", "No value for {fe}"),
    ],
)
def test_a_faulty_policy_names_its_fault(markdown, words):
    with pytest.raises(InputError, match=words):
        [rule.render(kiosk.KioskTerms()) for rule in parse_policy(markdown).values()]
