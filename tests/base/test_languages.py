"""What the engine writes and reads in Chinese."""

import re
from dataclasses import replace
from datetime import date
from string import Formatter

import pytest
from rich.cells import cell_len

import kiosk
from thinkingbox import Line, Refusal
from thinkingbox.base.languages import ENGLISH, Phrases, phrases_for
from thinkingbox.base.records.task import Rule
from thinkingbox.base.terminal.output import format_table, truncate_to_width
from thinkingbox.base.text import HAN, fill_template, word_count
from thinkingbox.checks import mentions_in
from thinkingbox.domain.sandbox.policy import parse_policy
from thinkingbox.domain.sandbox.policy_search import policy_index
from thinkingbox.episode.backends.generated_ids import replace_ids
from thinkingbox.episode.users.guardrails.invented_values import invented_values

CHINESE = phrases_for("zh")
RULES = (
    Rule(id="TP-1", section="退票", title="手续费", text="开车前两天以内办理退票，收取票价的百分之十，见GQ-1条。"),
    Rule(id="GQ-1", section="改签", title="次数", text="每张车票只能改签一次。"),
    Rule(id="FP-1", section="报销", title="开具发票", text="行程结束后可以在App里申请。"),
)


def test_chinese_has_every_phrase_with_the_same_blanks():
    def blanks(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    names = [name for name in vars(Phrases) if not name.startswith("_")]
    assert [name for name in names if name not in vars(type(CHINESE))] == []
    for name in names:
        if isinstance(ours := getattr(CHINESE, name), str):
            assert blanks(ours) == blanks(getattr(ENGLISH, name)) - {"table"}, name
    assert CHINESE.guidance.keys() == ENGLISH.guidance.keys()
    assert phrases_for("zh-Hans") is phrases_for("zh_CN") is CHINESE and phrases_for("pt") is ENGLISH


def test_templates_are_filled_as_chinese_is_written():
    values = {"a": 55300, "b": 2750, "c": 1_000_000, "d": date(2027, 3, 5), "e": ["甲", "乙", "丙"], "f": 0}
    filled = fill_template("{a:money} {b:money} {c:money} {f:money} {d} {d:day} {e}", values, CHINESE)
    assert filled == "553元 27.5元 10000元 0元 2027年3月5日 3月5日（星期五） 甲、乙和丙"


def test_lines_are_joined_with_no_space():
    assert (
        Line(text="你好。") + Line(text="G12次。") + Line(text="OK.") + Line(text="Bye.")
    ).text == "你好。G12次。OK. Bye."
    [rule] = parse_policy("### TP-1 退票\n开车前可以\n退票，\n{fee}元。\n- 甲").values()
    assert rule.text == "开车前可以退票，{fee}元。\n- 甲"
    assert word_count("退票 fee，见 TP-1。") == 5


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "member_id：必须填写。cents：必须填写。"),
        ({"member_id": "M", "cents": "十"}, "cents：必须是整数。"),
        ({"member_id": "M", "cents": True}, "不能是true或false"),
        ({"member": "M"}, "没有名为“member”的参数。是不是想用member_id？"),
    ],
)
def test_wrong_arguments_are_explained_in_chinese(arguments, words):
    with pytest.raises(Refusal) as refused:
        replace(kiosk.sandbox, language="zh").tools["pay"].parse(arguments)
    assert words in str(refused.value) and not re.search("[a-z] [a-z]", str(refused.value))


@pytest.mark.parametrize(
    ("query", "rules"),
    [
        ("发票", ["FP-1"]),
        ("一次", ["GQ-1"]),
        ("我想问问退票要扣多少手续费？", ["TP-1"]),
        ("签", ["GQ-1"]),
        ("用app申请", ["FP-1"]),
        ("请看gq-1条", ["GQ-1"]),
        ("\uff34\uff30\uff0d１", ["TP-1"]),
        ("行李", []),
    ],
)
def test_search_finds_words_of_two_characters_with_no_spaces_around_them(query, rules):
    assert [rule.id for rule in policy_index(RULES).search(query)][:1] == rules


@pytest.mark.parametrize(
    ("message", "fen"),
    [
        *(
            (text, {55300})
            for text in ("退您553元。", "¥553.00", "￥５５３．００", "５５３元", "共553块", "人民币553", "RMB553")
        ),
        *((text, {2750}) for text in ("27.5元", "27元5角", "27 块 5 毛", "2750分", "**27.50**元")),
        *((text, {2705}) for text in ("27元零5分", "27元5分", "27元05分")),
        *((text, {2750}) for text in ("扣27块5。", "27元50分", "①27.5元", "27.50分两笔到账", "27.50次日到账")),
        *((text, {2000}) for text in ("¥20车票已退", "共¥20 月租", "退¥20月底到", "¥20时通知", "今晚8点 20元到账")),
        *((text, {2000}) for text in ("退20元5个工作日到账", "20元3月5日到账", "20元30分钟内付", "20元 8:30开")),
        *((text, {55300}) for text in ("退您五百五十三元", "553美元", "手续费另算，一块退553元")),
        *((text, {2750}) for text in ("二十七元五角", "二十七块五", "27,50元")),
        ("一万二千元，一百零五元，两百五块", {1_200_000, 10500, 25000}),
        ("退553，手续费27.5元", {55300, 2750}),
        ("1.2万元或3千元", {1_200_000, 300_000}),
        ("退款（元）：553；手续费（元）：27.5", {55300, 2750}),
        ("$1，250.00", {100, 25000, 125000}),
        ("１，２５０元", {125000}),
        ("1,250元", {125000}),
        ("票价553，110元是手续费", {11000, 55_311_000}),
        ("手续费27.5元，退回525.5元", {2750, 52550}),
        ("2027年3月5日8点30分的G553次，3车12号，2张，48小时，20％，退553", {55300}),
        ("1、按TP-3条，3至5个工作日到账，30分钟内退553", {55300}),
    ],
)
def test_an_amount_reads_the_same_however_it_is_written(message, fen):
    assert mentions_in(message).amounts == fen


def test_an_id_between_characters_is_still_an_id():
    assert mentions_in("申请REQ-482913已提交").references == {"REQ-482913"}
    assert replace_ids("申请REQ-1已提交，REQ-12没有", {"REQ-1": "REQ-7"}) == "申请REQ-7已提交，REQ-12没有"


def test_a_user_model_may_repeat_a_figure_in_any_width_and_not_make_one_up():
    known = "金额553.00元，余额120元"
    assert invented_values("1、是５５３元。余额120，553不够", known) == []
    assert invented_values("1.已重启\n2.下午3点05分开", "15:05") == []
    assert invented_values("订单ORD-482913要554元", known) == ["ord-482913", "554"]


def test_tables_line_up_by_cells():
    rows = [["退票手续费（二等座）", 1], ["fee", 22], [truncate_to_width("我要退票" * 30, 20), 333]]
    assert len(set(map(cell_len, format_table(rows, "<>")))) == 1
    assert len(re.findall(f"[{HAN}]", rows[2][0])) == 10
