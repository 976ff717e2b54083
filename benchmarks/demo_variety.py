"""Measures how varied the agent's words are in a file of demonstrations: `python benchmarks/demo_variety.py FILE...`.

Ids, numbers and names are masked first, so that two messages differ only if their wording does.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from thinkingbox.base.records.serialization import Json

_VALUE = re.compile(r"\$?[A-Za-z-]*\d(?:[\w,.:-]*\w)?", re.ASCII)
_NAME = re.compile(r"(?<=[a-z,] )(?!I\b)[A-Z][\w-]*(?: [A-Z][\w-]*)*", re.ASCII)
_CHINESE_NAME = re.compile(r'"(?:name|title)": ?"([^"\x00-\x7f]+)"')
_SENTENCE_END = re.compile(r"(?<=[.?!]) |(?<=[。？！])|\n")


def masked_messages(row: Json) -> list[str]:
    results = " ".join(message["content"] for message in row["messages"] if message["role"] == "tool")
    names = sorted(set(_CHINESE_NAME.findall(results)), key=len, reverse=True)
    messages = []
    for message in row["messages"]:
        if message["role"] == "assistant" and message["content"]:
            text = message["content"]
            for name in names:
                text = text.replace(name, "_")
            messages.append(_NAME.sub("_", _VALUE.sub("_", text)))
    return messages


def shares(texts: list[str]) -> str:
    counts = Counter(texts)
    return f"{len(texts):,} | {len(counts) / len(texts):.1%} | {counts.most_common(1)[0][1] / len(texts):.1%}"


def main(files: list[str]) -> None:
    by_language: defaultdict[str, list[str]] = defaultdict(list)
    for file in files:
        with Path(file).open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                by_language[f"{file}, {'Chinese' if row['domain'] == 'railway' else 'English'}"] += masked_messages(row)
    print("| | Messages | Distinct | Commonest | Sentences | Distinct | Commonest |")
    for label, messages in by_language.items():
        sentences = [
            sentence for message in messages for sentence in _SENTENCE_END.split(message) if sentence.strip("_. ")
        ]
        print(f"| {label} | {shares(messages)} | {shares(sentences)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
