import codecs
import io
import zipfile
from random import Random

import pytest

from tests.support.suites import write
from thinkingbox import InputError
from thinkingbox.base.parsing.text_files import read_text

WESTERN = ["Muñoz", "Café", "€", "£12", "“so”", "it\u2019s", "Zoë", "São", "é", "ñ", "Ø", "a", "7", "id,name\n", "MZ"]
WESTERN += ["# coding: latin-1\n", '<meta charset="windows-1252">', "+AGE-"]
OTHERS = ["退", "手续费", "Łódź", "Привет", "😀"]
SAVERS = {
    "utf-8": lambda text: text.encode(),
    "utf-8-sig": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("encoding", SAVERS)
def test_a_short_file_is_never_garbled(encoding):
    random = Random(1)
    words = WESTERN if encoding == "cp1252" else WESTERN + OTHERS
    drawn = [random.choice(" ,\n").join(random.choices(words, k=random.randint(2, 4))) for _ in range(200)]
    texts = ["", *words, *drawn]
    assert [read_text(write("short.txt", SAVERS[encoding](text))) for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_at_the_end_of_a_long_file_is_read(encoding):
    text = "a,b\n" * 200_000 + "Muñoz\n"
    assert read_text(write("long.csv", text.encode(encoding))) == text


def workbook():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), "<workbook/>")
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (workbook(), "is not plain text"),
        (Random(1).randbytes(500), "is not plain text"),
        (b"a\x07", "holds control characters"),
        (b"word " * 50 + b"\0", "is not plain text"),
        ("id,name\n1,Ada\n".encode("utf-16-le"), "is not plain text"),
        ("id,name\n1,Ada\n".encode("utf-32"), "is not plain text"),
        ("name\n山田、太郎\n".encode("shift_jis"), "line 2, has a character in another encoding"),
    ],
    ids=["xlsx", "random", "bell", "nul", "unmarked utf-16", "utf-32", "shift-jis"],
)
def test_what_is_not_text_in_a_known_encoding_is_refused(data, message):
    with pytest.raises(InputError, match=f"^rows.csv.*{message}"):
        read_text(write("rows.csv", data))
