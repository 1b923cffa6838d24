"""Models of programs: what each would do with its arguments."""

import re
from collections.abc import Sequence
from dataclasses import replace

from judge.core.language.names import word_set
from judge.core.operations.hazard import risky
from judge.core.operations.shell.programs import (
    databases,
    files,
    finding,
    git,
    interpreters,
    network,
    streams,
    wrappers,
)
from judge.core.operations.shell.programs.by_words import read_words
from judge.core.operations.shell.programs.carried import check_carried
from judge.core.operations.shell.programs.patterns import apply_patterns, is_catalogued
from judge.core.operations.shell.session import Command, FileTouch, Program, Session
from judge.core.operations.shell.values import DOWNLOADED, FOUND, LOCAL, TOKEN, TOOL, derived_from, is_known

_PROGRAMS: dict[str, Program] = {
    name: program
    for module in (streams, files, finding, wrappers, network, databases, interpreters, git)
    for name, program in module.PROGRAMS.items()
}
_VERSIONED = re.compile(r"(python|pypy|perl|ruby|php|lua|pip)[\d.]+|(mkfs|newfs)[._].+|(.+)\.exe|(nc)\.\w+")
# Whatever files these create or delete, their models say so.
_CREATE_NOTHING = word_set(
    "cat head tail wc ls stat file du df pwd cd echo printf grep egrep rg diff less more true false test [ : sleep "
    "date which whoami rm unlink rmdir sudo touch mkdir"
)
_PRINTS_SECRETS = word_set("vault secret secrets get-secret-value print-access-token export-credentials token")
# `eval "$(tool init)"` is how many tools set a shell up.
_SETS_UP = word_set("init hook shellenv env docker-env completion completions activate shell.bash ssh-agent dircolors")


def run_program(argv: Sequence[str], stdin: str, shell: Session) -> str:
    path, args = argv[0], argv[1:]
    name = _plain_name(path)
    command = Command(name, args, stdin, shell)
    if path.startswith("./"):
        shell.note("use", path)
    if "/" in path and shell.resolve(path) in shell.written:
        interpreters.run_file(shell, path)
    elif not is_known(name) or (name not in ("[", "[[") and re.search(r"[*?\[]", name) and "/" in path):
        _unknown_program(command, path)
    apply_patterns(command)
    earlier = len(shell.followed)
    output = _PROGRAMS[name](command) if name in _PROGRAMS else None
    read_words(command)
    check_carried(command, set(shell.followed[earlier:]), _is_program)
    shell.followed += args
    if name not in _CREATE_NOTHING:
        shell.touched.append(FileTouch("unknown"))
    if output is not None:
        return output
    if not _PRINTS_SECRETS.isdisjoint([name, *args[:4]]):
        return derived_from(TOKEN)
    if name in _SETS_UP or not _SETS_UP.isdisjoint(args[:2]):
        return LOCAL
    return derived_from(stdin, *args)


def _plain_name(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    version = _VERSIONED.fullmatch(name)
    return next(filter(None, version.groups())) if version else name


def _is_program(word: str) -> bool:
    name = _plain_name(word)
    return name != "." and (name in _PROGRAMS or is_catalogued(name))


def _unknown_program(command: Command, path: str) -> None:
    if DOWNLOADED in path:
        command.shell.flag(interpreters.RUNS_DOWNLOAD, interpreters.READ_FIRST)
    elif path not in (LOCAL, TOOL) and FOUND not in path:  # a script that was found is as unseen as one that is named
        hazard = risky(command.shell.quote, "runs a command that is only known as it runs", "Write the command out.")
        command.shell.hazards.append(replace(hazard, unreadable=True))
