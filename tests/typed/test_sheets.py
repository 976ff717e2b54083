import pytest

from tests.support.suites import write
from thinkingbox.typed.sheets import read_sheet


@pytest.mark.parametrize("title", ["", "Plans\n", "Plans,,\n,,\n", "Plans, March, draft, two, final\n"])
@pytest.mark.parametrize("delimiter", ",;")
def test_the_header_is_found_where_the_columns_are_not_known(title, delimiter):
    text = f"{title}customerId,Home City,plan (tier)\nAda,Oslo,gold\nBo,Rome,\n".replace(",", delimiter)
    rows = [{name: cell.value for name, cell in row.value.items()} for row in read_sheet(write("a.csv", text), None)]
    assert rows == [
        {"customerId": "Ada", "home_city": "Oslo", "plan_(tier)": "gold"},
        {"customerId": "Bo", "home_city": "Rome", "plan_(tier)": ""},
    ]
