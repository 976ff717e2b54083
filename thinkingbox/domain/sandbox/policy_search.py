"""Full-text search of a policy, and the tool that every sandbox gets for it."""

import re
import sqlite3
import threading
import weakref
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from thinkingbox.base.records.task import Rule
from thinkingbox.base.text import HAN, to_half_width
from thinkingbox.domain.sandbox.db import Db
from thinkingbox.domain.sandbox.policy import RULE_ID
from thinkingbox.domain.sandbox.tools import tool

RESULTS = 5
_MAX_WORDS = 64
_HAN_RUN = re.compile(f"[{HAN}]+")
_STOP_WORD = re.compile(
    r"a|an|and|are|as|at|be|by|can|do|does|for|from|has|have|how|i|if|in|is|it|its|me|my|of|on|or|our|policy|s|should"
    r"|am|been|did|get|need|there|up|want|where"
    r"|t|that|the|their|they|this|to|was|we|what|when|which|who|will|with|you"
)


def _bigrams(run: re.Match[str]) -> str:
    """Split Chinese text into overlapping pairs of characters, since it has no spaces and most of its words have two."""
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "


def _index_terms(text: str) -> str:
    """Return the text to index. Each Chinese character is also indexed alone, for a query of one character."""
    return _HAN_RUN.sub(lambda run: f"{_bigrams(run)} {' '.join(run[0])} ", to_half_width(text))


class PolicyIndex:
    """One read-only FTS5 index, shared by every trial with this policy."""

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self._rules = {rule.id: rule for rule in rules}
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._index.close)
        self._index.execute(
            "CREATE VIRTUAL TABLE rule USING fts5(id UNINDEXED, section, title, text, tokenize='porter unicode61')"
        )
        self._index.executemany(
            "INSERT INTO rule VALUES (?, ?, ?, ?)",
            [(rule.id, *map(_index_terms, (rule.section, rule.title, rule.text))) for rule in rules],
        )

    def search(self, query: str, results: int = RESULTS) -> list[Rule]:
        """Return all the rules that the query names by id or by section, then the best matches for its words."""
        query = to_half_width(query)
        found = [rule_id for rule_id in RULE_ID.findall(query.upper()) if rule_id in self._rules]
        section = query.casefold().strip().removeprefix("the ").removesuffix(" section")
        found += [rule.id for rule in self._rules.values() if rule.section.casefold() == section]
        limit = max(results, len(set(found)))
        words = re.findall(r"[^\W_]+", _HAN_RUN.sub(_bigrams, RULE_ID.sub(" ", query.upper()).lower()))
        words = [word for word in dict.fromkeys(words) if not _STOP_WORD.fullmatch(word)][:_MAX_WORDS]
        if words:
            with self._lock:
                found += [
                    rule_id
                    for (rule_id,) in self._index.execute(
                        "SELECT id FROM rule WHERE rule MATCH ? ORDER BY bm25(rule, 0, 2, 4, 1), rowid LIMIT ?",
                        (" OR ".join(f'"{word}"' for word in words), results),
                    )
                ]
        return [self._rules[rule_id] for rule_id in dict.fromkeys(found)][:limit]


@lru_cache(maxsize=32)
def policy_index(rules: tuple[Rule, ...]) -> PolicyIndex:
    return PolicyIndex(rules)


@dataclass(frozen=True)
class SearchResult:
    rules: list[Rule]
    same_section: list[str]


@tool()
def search_policy(db: Db, query: str) -> SearchResult:
    """Search the policy. The description that an agent reads is `Phrases.search_policy`."""
    rules = policy_index(tuple(db.setting.policy)).search(query)
    nearby = [rule for rule in db.setting.policy if rules and rule.section == rules[0].section and rule not in rules]
    return SearchResult(rules, [f"{rule.id} {rule.title}" for rule in nearby])
