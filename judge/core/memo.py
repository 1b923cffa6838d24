"""Working a thing out only once: for one object, or for one text wherever it turns up again."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

if TYPE_CHECKING:
    from functools import cached_property as cached
else:

    class cached:
        """As `cached_property`, which before Python 3.12 makes all threads wait while one of them computes."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self._name] = self._compute(instance)
            return value


__all__ = ["Cache", "cached", "remembered"]


class Cache:
    """Holds about `most_bytes`, and forgets what has gone unused the longest."""

    def __init__(self, most_bytes: int) -> None:
        self._most, self._used = most_bytes, 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, default: Any = None) -> Any:
        try:
            self._entries.move_to_end(key)
            return self._entries[key][0]
        except KeyError:
            return default

    def put(self, key: Hashable, value: Any, size: int) -> None:
        """What would push out a good part of the rest is not kept."""
        # Nobody waits for the lock: in a forked process, its holder may be gone.
        if size > self._most // 4 or not self._lock.acquire(blocking=False):
            return
        try:
            self._used += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self._used > self._most:
                self._used -= self._entries.popitem(last=False)[1][1]
        finally:
            self._lock.release()


_READINGS = Cache(10_000_000)
_BYTES_PER_ENTRY = 350
_UNKNOWN = object()


def remembered(*, growth: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """For a pure function of texts. Agents resend prompts, tools and messages, so its results are kept and shared.

    `growth` is about how many bytes are kept for each byte of the arguments, themselves included.
    """

    def decorate(read: Callable[P, T]) -> Callable[P, T]:
        @wraps(read)
        def recall(*args: P.args, **kwargs: P.kwargs) -> T:
            key = (read, *args, *kwargs.items()) if kwargs else (read, *args)
            value: T = _READINGS.get(key, _UNKNOWN)
            if value is _UNKNOWN:
                value = read(*args, **kwargs)
                _READINGS.put(key, value, _BYTES_PER_ENTRY + growth * _bytes_in(args))
            return value

        return recall

    return decorate


def _bytes_in(arguments: tuple[Any, ...]) -> int:
    size = 0
    for argument in arguments:
        if isinstance(argument, str):
            size += len(argument) if argument.isascii() else 3 * len(argument)
    return size
