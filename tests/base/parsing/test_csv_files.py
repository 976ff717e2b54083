import pytest

from tests.support.suites import write
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.csv_files import read_csv


@pytest.mark.parametrize("title", ["", "Plans\n", "Plans,,\n,,\n", "Plans, March, draft, two, final\n"])
@pytest.mark.parametrize("delimiter", ",;")
def test_the_header_is_found_where_the_columns_are_not_known(title, delimiter):
    text = f"{title}customerId,Home City,plan (tier)\nAda,Oslo,gold\nBo,Rome,\n".replace(",", delimiter)
    rows = [{name: cell.value for name, cell in row.value.items()} for row in read_csv(write("a.csv", text), None)]
    assert rows == [
        {"customerId": "Ada", "home_city": "Oslo", "plan_(tier)": "gold"},
        {"customerId": "Bo", "home_city": "Rome", "plan_(tier)": ""},
    ]


def test_a_last_row_that_holds_the_names_of_columns_is_a_row():
    rows = read_csv(write("a.csv", "field,old,new\ncolour,red,blue\nstatus,new,old\n"), ["field", "old", "new"])
    assert [row.value["field"].value for row in rows] == ["colour", "status"]


def test_so_is_one_in_the_middle():
    rows = read_csv(write("a.csv", "field,old,new\nstatus,new,old\ncolour,red,blue\n"), ["field", "old", "new"])
    assert [row.value["field"].value for row in rows] == ["status", "colour"]


@pytest.mark.parametrize("columns", [None, ["name", "note"]])
@pytest.mark.parametrize("fence", ["```", "```csv", "Here it is:\n\n```csv"])
def test_a_code_fence_is_no_row_unless_it_is_in_a_cell(fence, columns):
    rows = read_csv(write("a.csv", f'{fence}\nname,note\nAda,"Run:\n```\nls\n```"\nBo,Hi\n```\n'), columns)
    assert [[cell.value for cell in row.value.values()] for row in rows] == [
        ["Ada", "Run:\n```\nls\n```"],
        ["Bo", "Hi"],
    ]


def test_text_below_a_code_fence_is_refused():
    with pytest.raises(InputError, match="line 5: This is below the code fence"):
        read_csv(write("a.csv", "```\nname,note\nAda,Hi\n```\nEnjoy, and good luck\n"), ["name", "note"])
