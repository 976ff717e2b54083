"""Reads text files in the encodings that editors, shells and spreadsheets save them in."""

import io
import os
import re
import stat
from pathlib import Path

from thinkingbox.base.errors import InputError

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 32
"""How many levels deep a file's values may be nested."""
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
"""Windows PowerShell writes UTF-16, and Excel's plain CSV is Windows-1252. With more choices, short files are misread."""
_PRINTABLE_ASCII = re.compile(rb"[\t\n\r -~]*")


def read_text(path: Path) -> str:
    """Return the text of a UTF-8, UTF-16 or Windows-1252 file, with every line ending as a line feed."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    encoding = _encoding_of(data)
    not_text = InputError(f"{path} is not plain text, or holds control characters. Save it as text, in UTF-8.")
    if encoding is None:
        raise not_text
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}, has a character in another encoding. Save the file as UTF-8.") from None
    if "\0" in text:
        raise not_text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(data: bytes) -> str | None:
    if _PRINTABLE_ASCII.fullmatch(data):  # Detecting it would take a tenth of the time that building a task file does.
        return "ascii"
    import chardet

    return chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)["encoding"]


def load_env_file(path: Path = Path(".env")) -> None:
    """Set the environment variables in the file that are not set yet. Workers and agents inherit them."""
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    # A password manager may serve the file as a named pipe, and a virtual environment may have this name.
    if not path.exists() or stat.S_ISDIR(path.stat().st_mode):
        return
    text = read_text(path)
    for binding in parse_stream(io.StringIO(text)):
        if binding.error:  # The line is not shown, since it may hold a key.
            written = binding.original.string
            line = binding.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            raise InputError(f"{path}, line {line}, is not of the form NAME=value.")
    for name, value in dotenv_values(stream=io.StringIO(text)).items():
        if value is not None and not os.environ.get(name):
            os.environ[name] = value
