"""Working a thing out only once: for one object, or for one text wherever it turns up again."""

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
    """Holds about `most_bytes`, in two halves. When the newer is full, the older goes, with all that was not used.

    It needs no lock: threads that collide at worst forget something.
    """

    def __init__(self, most_bytes: int) -> None:
        self._half = most_bytes // 2
        self._newer: dict[Hashable, tuple[Any, int]] = {}
        self._older: dict[Hashable, tuple[Any, int]] = {}
        self._used = 0

    def get(self, key: Hashable, default: Any = None) -> Any:
        if entry := self._newer.get(key):
            return entry[0]
        if entry := self._older.pop(key, None):
            self.put(key, *entry)
            return entry[0]
        return default

    def put(self, key: Hashable, value: Any, size: int) -> None:
        if size > self._half // 2:
            return
        if self._used + size > self._half:
            self._older, self._newer, self._used = self._newer, {}, 0
        self._newer[key] = value, size
        self._used += size


_READINGS = Cache(8_000_000)
_BYTES_PER_ENTRY = 400
_UNKNOWN = object()


def remembered(*, growth: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """For a pure function of texts. Agents resend prompts, tools and messages, so its results are kept and shared.

    `growth` is about how many bytes are kept for each byte of the arguments, themselves included.
    """

    def decorate(read: Callable[P, T]) -> Callable[P, T]:
        @wraps(read)
        def recall(*args: P.args, **kwargs: P.kwargs) -> T:
            key = read, args, *kwargs.items()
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
