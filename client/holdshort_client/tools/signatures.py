"""Between a function's signature and the named arguments that the gate sees."""

import contextlib
import inspect
import typing
from collections.abc import Callable, Collection
from inspect import Parameter
from typing import Any

from holdshort_client.review import Json
from holdshort_client.values.reviving import revived

# Each parameter's value by name, as in inspect.BoundArguments.
Arguments = dict[str, Any]

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class ToolSignature:
    def __init__(self, function: Callable[..., Any], ignore: Collection[str]) -> None:
        self._function, self._signature = function, inspect.signature(function)
        self._parameters = self._signature.parameters
        named = getattr(function, "func", function)  # a functools.partial
        self.name: str = getattr(named, "__name__", type(named).__name__)
        self.origin: str = f"{getattr(named, '__module__', '')}:{getattr(named, '__qualname__', self.name)}"
        self._description = (inspect.getdoc(named) or "").split("\n\n")[0]
        if unknown := set(ignore) - set(self._parameters):
            raise ValueError(f"ignore: {self.name} has no argument {min(unknown)!r}.")
        self._unsent = {*ignore, *({"self", "cls"} & set(list(self._parameters)[:1]))}
        self._extras = next((name for name, each in self._parameters.items() if each.kind is each.VAR_KEYWORD), None)

    def bind(self, args: tuple[Any, ...], kwargs: Json) -> Arguments:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    def defaults(self) -> Arguments:
        return {name: each.default for name, each in self._parameters.items() if each.default is not each.empty}

    def call(self, given: Arguments) -> tuple[tuple[Any, ...], Json]:
        bound = inspect.BoundArguments(self._signature, given)
        return bound.args, bound.kwargs

    def sent(self, given: Arguments) -> Json:
        """What `**kwargs` holds sits beside the other arguments, where rules look for it."""
        named = {name: value for name, value in given.items() if name not in self._unsent}
        extras = named.get(self._extras or "", {})
        if not extras.keys() & self._parameters.keys():
            named.pop(self._extras or "", None)
            named.update(extras)
        return named

    def restore(self, sent: Json, unsent: Arguments) -> Arguments:
        """The reverse of `sent`. JSON values get back the types that the annotations name."""
        hints: Json = {}
        with contextlib.suppress(Exception):  # annotations may name what only a type checker imports
            hints = typing.get_type_hints(self._function)
        extras = {name: value for name, value in sent.items() if name not in self._parameters}
        if extras and not self._extras:
            raise TypeError(f"it has no argument {min(extras)!r}")
        given: Arguments = {}
        for name, each in self._parameters.items():
            source = unsent if name in self._unsent else sent
            if each.kind is each.VAR_KEYWORD:
                given[name] = {**source.get(name, {}), **extras}
            elif each.kind is each.VAR_POSITIONAL:
                given[name] = tuple(source.get(name, ()))
            elif name in source:
                given[name] = revived(source[name], hints.get(name)) if source is sent else source[name]
            elif each.default is each.empty:
                raise TypeError(f"the argument {name!r} is missing")
            else:
                given[name] = each.default
        return given

    def definition(self, name: str) -> Json:
        """Defaults are named so that the judge does not take them for the model's inventions."""
        properties = {
            key: {} if each.default is each.empty else {"default": each.default}
            for key, each in self._parameters.items()
            if key not in self._unsent and each.kind not in _VARIADIC
        }
        schema: Json = {"type": "object", "properties": properties}
        if any(each.kind in _VARIADIC for each in self._parameters.values()):
            schema["additionalProperties"] = True
        return {"type": "function", "function": {"name": name, "description": self._description, "parameters": schema}}
