"""Finds the files and Python modules that a shell command or script may run, without running it."""

import os
import re
from dataclasses import dataclass

_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s;&|<>()`"'\\])+"""
_INTERPRETER = r"(?:(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl)"
_OUTPUT = re.compile(rf"(?:>|\btee(?:\s+-a)?\s|\s-o\s|\s--(?:out|log|save)[\w-]*[=\s])\s*({_WORD})")
_PROGRAM = re.compile(rf"(?:^|[;&|(`])\s*(?:(?:exec|env|then|do|time|\w+=\S*)\s+)*({_WORD})", re.MULTILINE)
_SCRIPT = re.compile(rf"(?:\b{_INTERPRETER}[\"']?|\bsource|(?<!\S)\.)[ \t]+(?:-[^\scm]+[ \t]+)*(?!-)({_WORD})")
_FOLDER = re.compile(rf"(?:\bcd\s+|\bPYTHONPATH=|\s--(?:directory|project|app-dir)[=\s])({_WORD})")
_MODULE = re.compile(r"""(?:\s-m\s*|\bimport\s+)["']?([\w.]+)|\bfrom\s+([\w.]+)\s+import\s+(\w+)|\s([\w.]+):\w""")
_OWN_FOLDER = re.compile(r"\$\(dirname [^()]*\)|\$\{0%/\*\}")


@dataclass(frozen=True)
class ShellReferences:
    programs: list[str]
    """The words that begin a command."""
    scripts: list[str]
    """The words that an interpreter is given to run."""
    words: list[str]
    """All the words, any of which may name a script that a wrapper such as `timeout` runs."""
    modules: list[str]
    folders: list[str]
    """The folders in which the script may look for any of these."""


def scan_shell(script: str) -> ShellReferences:
    """Return what a script refers to. A file that it writes is left out, whatever its name."""
    script = re.sub(r"(?m)^\s*#.*", "", script).replace("\\\n", " ")
    script = _OWN_FOLDER.sub("$HERE", script)
    outputs = {os.path.normpath(_unquoted(word)) for word in _OUTPUT.findall(script)}

    def inputs(words: list[str]) -> list[str]:
        plain = dict.fromkeys(map(_unquoted, words))
        return [word for word in plain if word and os.path.normpath(word) not in outputs]

    words = re.findall(_WORD, script)
    within_words = re.findall(r"[\w./~${}@+-]+", script)  # As in --script=a.py, or sh -c "python a.py".
    return ShellReferences(
        programs=inputs(_PROGRAM.findall(script)),
        scripts=[word for word in inputs(_SCRIPT.findall(script)) if not re.search(r"\benv(rc)?(\.\w+)?$", word)],
        words=inputs(words + within_words),
        modules=[".".join(filter(None, names)) for names in _MODULE.findall(script)],
        folders=[folder for word in inputs(_FOLDER.findall(script)) for folder in word.split(os.pathsep)],
    )


def _unquoted(word: str) -> str:
    if os.name != "posix":  # A backslash there is part of a path.
        return word.replace('"', "")
    return re.sub(r"""\\(.)|["']""", lambda found: found[1] or "", word)
