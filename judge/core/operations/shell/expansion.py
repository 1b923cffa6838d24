"""From a word as written to the arguments it becomes: quotes, escapes, braces, variables and substitutions."""

import re
from collections.abc import Iterator

from judge.core.operations.shell.session import Session, TooBig
from judge.core.operations.shell.values import UNKNOWN, derived_from, is_known
from judge.core.parsing.text import encodable

_PLAIN = re.compile(r"[^\\'\"$`{<>]*")
_BARE = re.compile(r"[^\\'\"$`<>]+")
_QUOTED = re.compile(r"[^\\\"$`]+")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_SINGLE = re.compile(r"'([^']*)'?")
_ANSI = re.compile(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)
_TICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`?", re.DOTALL)
_NESTING = re.compile(r"""\\.|'[^']*'|<<-?\s*['"]?(\w+)['"]?|[(){}"]""", re.DOTALL)
_NESTING_IN_QUOTES = re.compile(r'\\.|\$\(|"', re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|0?[0-7]{1,3}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_BRACES = re.compile(r"(?<![$\\])\{([^{}\s'\"$`,]*(?:,[^{}\s'\"$`,]*)+)\}")
_PARAMETER = re.compile(r"([A-Za-z_]\w*|\d+|[@*])(\[[@*]\])?(?:(:?[-=?+])(.*))?", re.DOTALL)
_MAX_WORDS = 2_000
_SPLIT = "\x00"


def unescape(text: str) -> str:
    """Backslash escapes, as `$'…'` and printf read them."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu" and len(code) > 1:
            return chr(int(code[1:], 16))
        return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, match[0])

    return encodable(_ESCAPE.sub(character, text)).replace("\x00", "\n")


def fields(word: str, shell: Session) -> list[str]:
    """The arguments that one word becomes."""
    if _PLAIN.fullmatch(word):
        return [word]
    found = []
    for variant in _brace_variants(word, shell):
        pieces = _Expansion(variant, shell).word().split(_SPLIT)
        found += [piece for piece in pieces if piece] or ([""] if variant[:1] in ("'", '"') else [])
    shell.spend(steps=len(found) // 10)
    return found


def joined(word: str, shell: Session) -> str:
    """A word's value where the shell does not split it, as in an assignment."""
    return _Expansion(word, shell).word().replace(_SPLIT, " ")


def interpolated(text: str, shell: Session) -> str:
    """The body of a here-document whose delimiter is not quoted."""
    return _Expansion(text, shell).quoted(closing="").replace(_SPLIT, " ")


def _brace_variants(word: str, shell: Session) -> Iterator[str]:
    pending = [word]
    for count, variant in enumerate(pending):
        if count > _MAX_WORDS:
            raise TooBig
        match = _BRACES.search(variant)
        before = variant[: match.start()] if match else ""
        if match is None or before.count("'") % 2 or before.count('"') % 2 or "(" in before:
            yield variant
        else:
            pending += [shell.spend(before + option + variant[match.end() :]) for option in match[1].split(",")]


class _Expansion:
    """Works on a word's text, because the grammar misses substitutions in here-documents and in `${…}`."""

    def __init__(self, text: str, shell: Session) -> None:
        self._text = text
        self._shell = shell
        self._at = 0

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _next(self, count: int = 1) -> str:
        self._at += count
        return self._text[self._at - count : self._at]

    def _sees(self, *starts: str) -> bool:
        return self._text.startswith(starts, self._at)

    def word(self) -> str:
        parts = []
        while self._at < len(self._text):
            if match := self._take(_BARE):
                parts.append(match[0])
            elif match := self._take(_SINGLE):
                parts.append(match[1])
            elif match := self._take(_ANSI):
                parts.append(unescape(match[1]))
            elif self._sees('"', '$"'):
                self._next(1 if self._sees('"') else 2)
                parts.append(self.quoted(closing='"'))
            elif self._sees("\\"):
                parts.append(self._next(2)[1:].strip("\n"))
            elif self._sees("<(", ">("):
                parts.append(self._pipe())
            else:
                parts.append(re.sub(r"\s+", _SPLIT, self._substitution()))
        return "".join(parts)

    def quoted(self, closing: str) -> str:
        parts = []
        while self._at < len(self._text):
            if match := self._take(_QUOTED):
                parts.append(match[0])
            elif closing and self._sees(closing):
                self._next()
                break
            elif self._sees("\\"):
                pair = self._next(2)
                parts.append(pair[1:].strip("\n") if pair[1:] in f"$`\\\n{closing}" else pair)
            else:
                parts.append(self._substitution())
        return "".join(parts)

    def _substitution(self) -> str:
        if match := self._take(_TICKS):
            return self._output(re.sub(r"\\([`$\\])", r"\1", match[1]))
        if self._sees("$("):
            inner = self._enclosed("()")
            if inner.startswith("(") and inner.endswith(")"):
                with self._shell.nested():
                    return derived_from(interpolated(inner, self._shell))
            return self._output(inner)
        if self._sees("${"):
            with self._shell.nested():
                return self._parameter(self._enclosed("{}"))
        character = self._next()
        name = self._take(_NAME) if character == "$" else None
        if name:
            return self._variable(name[0], spread=name[0] == "@")
        return character

    def _variable(self, name: str, *, spread: bool) -> str:
        value = self._shell.variable(name)
        return value.replace("\n", _SPLIT) if spread else value

    def _parameter(self, inner: str) -> str:
        match = _PARAMETER.fullmatch(inner)
        if match is None:
            start = _NAME.match(inner)
            value = self._shell.variable(start[0]) if start else ""
            rest = interpolated(inner, self._shell)
            return value.rstrip("/") if start and inner[start.end() :] == "%/" else derived_from(value, rest)
        name, every, operator, argument = match.groups()
        value = self._variable(name, spread=bool(every) or name == "@")
        if not operator:
            return value
        other = joined(argument, self._shell)
        if operator.endswith("+"):
            return other
        # Of a variable that may be unset, the default is the one value that is known to be possible.
        return other if operator[-1] != "?" and other and not (value and is_known(value)) else value

    def _enclosed(self, brackets: str) -> str:
        start = position = self._at + 2
        closers = [brackets[1]]
        opening = {'"': '"', "$(": ")", "(": ")", brackets[0]: brackets[1]}
        while match := (_NESTING_IN_QUOTES if closers[-1] == '"' else _NESTING).search(self._text, position):
            position = match.end()
            if match.lastindex:  # a here-document, whose text may hold any bracket or quote
                end = re.compile(rf"\n[ \t]*{match[1]}\b").search(self._shell.spend(self._text), position)
                position = end.end() if end else position
            elif match[0] == closers[-1]:
                closers.pop()
            elif match[0] in opening:
                closers.append(opening[match[0]])
            if not closers:
                self._at = position
                return self._text[start : position - 1]
        self._at = len(self._text)
        return self._text[start:]

    def _output(self, script: str) -> str:
        with self._shell.subshell():
            return self._shell.run_text(script).rstrip("\n")

    def _pipe(self) -> str:
        """A process substitution, as a file that holds the command's output."""
        reads = self._sees(">")
        script = self._enclosed("()")
        path = f"/dev/fd/{len(self._shell.written) + 10}"
        with self._shell.subshell():
            self._shell.written[path] = self._shell.run_text(script, UNKNOWN if reads else "")
        return path
