"""A bounded cache for what `functools.lru_cache` cannot hold, such as entries that must be replaced or dropped."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class LruCache(Generic[K, V]):
    """Keeps the `size` most recently used values. Threads may share one, but may then create a value twice."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[K, V] = OrderedDict()

    def get_or_create(self, key: K, create: Callable[[], V]) -> V:
        try:
            self._values.move_to_end(key)
            return self._values[key]
        except KeyError:
            pass
        value = self._values[key] = create()
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return value

    def discard(self, key: K) -> None:
        self._values.pop(key, None)
