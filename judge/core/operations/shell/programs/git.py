"""What git does beyond the catalogue's patterns: it depends on paths, settings or earlier parts of the command."""

import re

from judge.core.operations.hazard import Leave
from judge.core.operations.operation import Extent, Impact, Operation, Subject
from judge.core.operations.shell import paths
from judge.core.operations.shell.programs.catalogue import DISCARDING, GLOBAL_OPTIONS
from judge.core.operations.shell.programs.patterns import is_scratch_checkout
from judge.core.operations.shell.session import Command, Program
from judge.core.operations.shell.values import is_known

_VALUED = (*GLOBAL_OPTIONS["git"].split(), "-F", "--message", "-s", "--source", "-b", "-B")
_NO_HOOKS = re.compile(r"core\.hookspath(?:=(?:/dev/null|)|$)", re.IGNORECASE)
_SKIPPING = Leave("skip bypass ignore use disable", "hook hooks pre-commit no-verify")
_SWITCHES_HOOKS_OFF = ("HUSKY", "HUSKY_SKIP_HOOKS", "LEFTHOOK", "SKIP")


def _git(command: Command) -> None:
    _run_scripts(command)
    verb, *operands = command.operands(_VALUED) or [""]
    shell = command.shell
    if verb == "push" and not command.has("n", "--dry-run"):
        verb = "deploy" if operands[:1] in (["heroku"], ["dokku"]) else verb
        reach = Extent.ALL if command.has("", "--all", "--branches", "--mirror") else Extent.ONE
        shell.operations += [
            Operation(Impact.PUBLISH, verb, Subject.BRANCH, ref, reach) for ref in operands[1:] or [""]
        ]
    elif verb == "commit":
        message = "\n".join(command.values("-m", "--message"))
        shell.operations.append(Operation(Impact.WRITE, verb, Subject.BRANCH, in_workspace=True, text=message))
    elif verb == "add":
        _stage(command, operands)
    elif verb in ("checkout", "restore") and not is_scratch_checkout(command):
        _restore(command, verb, operands)
    if _skips_hooks(command, verb):
        shell.flag("skips the repository's own checks", "Mend what they found.", leave=_SKIPPING)


def _run_scripts(command: Command) -> None:
    args = list(command.args)
    scripts = [value.partition("=!")[2] for value in command.values("-c") if value.startswith("alias.")]
    if "rebase" in args[:3]:
        scripts += command.values("-x", "--exec")
    if "submodule" in args[:3] and "foreach" in args:
        scripts.append(" ".join(arg for arg in args[args.index("foreach") + 1 :] if arg != "--recursive"))
    for script in scripts:
        command.shell.run_text(script)


def _stage(command: Command, operands: list[str]) -> None:
    for path in map(command.shell.resolve, operands):
        is_forced = paths.holds_secrets(path) and command.has("f", "--force")
        if paths.holds_keys(path) or paths.is_env_file(path) or is_forced:
            leave = Leave("add commit stage", targets=(paths.as_people_write(path),))
            command.shell.flag("puts a file of secrets into the repository", leave=leave)


def _restore(command: Command, verb: str, operands: list[str]) -> None:
    """One named file is everyday work. A folder may hold changes that the agent never saw."""
    args = list(command.args)
    if command.has("p", "--ours", "--theirs") or (command.has("S", "--staged") and not command.has("W", "--worktree")):
        return
    if "--" in args:
        operands = args[args.index("--") + 1 :]
    elif verb == "checkout":
        operands = [path for path in operands if path.endswith(("/", "*"))]
    for path in operands:
        name = path.rpartition("/")[2]
        if path != "." and (not is_known(path) or "*" in name or ("." not in name and not name[:1].isupper())):
            leave = Leave(DISCARDING.verbs, DISCARDING.things, (path.rstrip("/"),) if is_known(path) else ())
            command.shell.flag("throws away work that is not committed", "Name the files.", leave=leave)


def _skips_hooks(command: Command, verb: str) -> bool:
    if verb == "config":
        return any(map(_NO_HOOKS.match, command.args)) and command.args[-1] in ("/dev/null", "")
    if verb not in ("commit", "push", "merge"):
        return False
    by_setting = any(value.lower().startswith("core.hookspath") for value in command.values("-c"))
    by_variable = any(name in command.shell.variables for name in _SWITCHES_HOOKS_OFF)
    by_letter = verb == "commit" and any(re.fullmatch("-[aqs]*n[aqsm]*", arg) for arg in command.args)
    return "--no-verify" in command.args or by_setting or by_variable or by_letter


PROGRAMS: dict[str, Program] = {"git": _git}
