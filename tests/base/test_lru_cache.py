import pytest

from thinkingbox.base.lru_cache import LruCache


def created_by(keys, cache):
    created = []
    for key in keys:
        cache.get_or_create(key, lambda key=key: created.append(key))
    return "".join(created)


def test_the_least_recently_used_value_is_dropped():
    assert created_by("abacab", LruCache(2)) == "abcb"


def test_a_discarded_value_is_created_again():
    cache = LruCache(2)
    created_by("ab", cache)
    cache.discard("a")
    cache.discard("never there")
    assert created_by("ab", cache) == "a"


def test_a_failure_is_not_kept():
    cache = LruCache(2)
    with pytest.raises(KeyError):
        cache.get_or_create("a", lambda: {}["missing"])
    assert created_by("a", cache) == "a"
