"""Programs that find files and run commands on them."""

import itertools
import posixpath
import re
from collections.abc import Sequence

from judge.core.operations.shell.programs.files import remove
from judge.core.operations.shell.session import Command, Program, named
from judge.core.operations.shell.values import FOUND, UNKNOWN, derived_from

_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex")
_FILTER = re.compile(r"-(?:[mac](?:time|min)|newer\w*|size|user|group|perm|inum|samefile|links|nouser|xtype)")
_EXECS = ("-exec", "-execdir", "-ok", "-okdir")
_XARGS_VALUED = ("-I", "-n", "-P", "-L", "-d", "-s", "-E", "-a", "-j", "-J", "--max-args", "--max-procs", "--jobs")
_MAX_ITEMS = 50


def _matches(roots: Sequence[str], tests: Sequence[str]) -> list[str]:
    """Paths that stand for what a search finds: `*` for everything, `?` for some files of any name."""
    names = [
        tests[index + 1].rstrip("/*").rpartition("/")[2] or "*"
        for index, test in enumerate(tests[:-1])
        if test in _NAMES and not _is_excluded(tests, index)
    ]
    if "-empty" in tests:
        names = ["empty.tmp"]
    everything = "?" if any(_FILTER.fullmatch(test) or test in ("!", "-not") for test in tests) else "*"
    names = [everything if name in ("*", "*.*", ".*") else name for name in names] or [everything]
    return [posixpath.join(root, FOUND, name) for root in roots or ["."] for name in names[:_MAX_ITEMS]]


def _is_excluded(tests: Sequence[str], index: int) -> bool:
    negated = index > 0 and tests[index - 1] in ("!", "-not")
    return negated or list(tests[index + 2 : index + 4]) == ["-prune", "-o"]


def _find(command: Command) -> str:
    args = list(itertools.dropwhile(lambda arg: arg in ("-H", "-L", "-P", "-E", "-x"), command.args))
    roots = list(itertools.takewhile(lambda arg: not arg.startswith(("-", "(", "!")), args))
    rest = iter(args[len(roots) :])
    tests: list[str] = []
    outputs = []
    for arg in rest:
        if arg == "-delete":
            # find acts in order, so tests after -delete protect nothing.
            for path in _matches(roots, tests):
                remove(command.shell, command.shell.spend(path), recursive=False)
        elif arg in _EXECS:
            argv = list(itertools.takewhile(lambda word: word.strip() not in (";", "+"), rest))
            outputs += [
                command.shell.run([word.replace("{}", path) for word in argv]) for path in _matches(roots, tests)
            ]
        else:
            tests.append(arg)
    return "\n".join(outputs or _matches(roots, tests))


def _fd(command: Command) -> str:
    cut = next((at for at, arg in enumerate(command.args) if arg in ("-x", "-X", "--exec", "--exec-batch")), None)
    search = Command("fd", command.args[:cut], "", command.shell)
    pattern, *roots = search.operands(("-e", "-t", "-E", "-d")) or ["."]
    name = next((f"*.{extension}" for extension in search.values("-e")), "*" if pattern == "." else pattern)
    found = _matches(roots, ["-name", name])
    return "\n".join(found) if cut is None else _each(command, command.args[cut + 1 :], found, "{}")


def _xargs(command: Command) -> str:
    argv, items = command.after_options(_XARGS_VALUED), command.stdin.split()
    options = Command("xargs", command.args[: len(command.args) - len(argv)], "", command.shell)
    if ":::" in argv:
        argv, items = argv[: argv.index(":::")], argv[argv.index(":::") + 1 :]
    placeholder = next(filter(None, options.values("-I", "-J", "--replace")), "{}")
    if command.name == "parallel":
        argv = ["sh", "-c", " ".join(argv) + " {}" * ("{}" not in " ".join(argv))]
    return _each(command, argv or ["echo"], items or [UNKNOWN], placeholder)


def _each(command: Command, argv: Sequence[str], items: Sequence[str], placeholder: str) -> str:
    if not any(placeholder in word for word in argv):
        whole = [" ".join(items)] if argv[-1:] == ["-c"] else items
        return derived_from(command.shell.run([*argv, *whole]))
    outputs = []
    for item in dict.fromkeys(items):
        command.shell.spend(steps=sum(word.count(placeholder) for word in argv) * len(item) // 100)
        outputs.append(command.shell.run([word.replace(placeholder, item) for word in argv]))
    return derived_from(*outputs)


PROGRAMS: dict[str, Program] = {"find": _find, **named("fd fdfind", _fd), **named("xargs parallel", _xargs)}
