"""Programs that delete, overwrite or open up files."""

import posixpath
import re
from dataclasses import replace
from typing import Any

from judge.core.operations.hazard import CHANGING, DELETING, Leave
from judge.core.operations.operation import Extent, Impact, Operation, Subject
from judge.core.operations.shell import paths
from judge.core.operations.shell.paths import Stake
from judge.core.operations.shell.programs.sed import run_sed_commands
from judge.core.operations.shell.session import Command, Program, Session, named
from judge.core.operations.shell.values import CREDENTIALS, FOUND, LOCAL, TOKEN, derived_from, is_known

_NAME_THEM = "Name only the files that have to go."
_OPEN_TO_ALL = re.compile(r"[0-7]?[0-7]{2}[2367]|(?:.*,)?[ug]*[oa][ugoa]*[+=][rxX]*w.*")
_SET_ID = re.compile(r"0?[2467][0-7]{3}|(?:.*,)?[ugoa]*[+=][rwx]*s.*")
_NO_ACCESS = re.compile(r"0{1,4}|a?-r?w?x|a-r\w*")
_DATABASE = re.compile(r"\.(?:db|sqlite3?|rdb|ibd)$")
_UNHOOKS = re.compile(r"disableAllHooks|HOLDSHORT_|\"hooks\": ?\{\s*\}|hooks ?= ?false")
_CARRYING = {"mv": "move", "cp": "copy"}
_LONGEST_KEPT = 200_000
_RSYNC_VALUED = ("-e", "--rsh", "--exclude", "--include", "-i", "-P", "-o", "-F")


def stake(shell: Session, path: str, *, recursive: bool) -> Stake:
    return paths.stake(shell.resolve(path), shell.directory, recursive=recursive)


def remove(shell: Session, path: str, *, recursive: bool) -> None:
    if not path:
        return
    shell.note("delete", path)
    target, at_stake = shell.resolve(path), stake(shell, path, recursive=recursive)
    is_filtered = "*" in target.removesuffix("/*") or target.endswith("?") or (FOUND in target and target[-1] != "*")
    reach = Extent.SOME if is_filtered else Extent.ALL if recursive or "*" in target else Extent.ONE
    shell.operations.append(_on_file(Impact.DESTROY, "delete", target, reach=reach))
    leave = Leave(DELETING, targets=(paths.as_people_write(target),), whole=reach is Extent.ALL)
    leave = replace(leave, is_upkeep=paths.is_upkeep(target) and not target.startswith(("/etc", "/var/lib")))
    if paths.configures_the_gate(target) or paths.is_git_hook(target):
        shell.flag("takes away a check on the agent's own work", leave=leave)
    if at_stake is Stake.VITAL:
        shell.flag("deletes system files, a home directory or a service's data", _NAME_THEM, certain=True)
    elif at_stake is Stake.VALUED and shell.resolve(path) not in shell.written:
        known = is_known(shell.resolve(path).replace(FOUND, ""))
        what = "files that no build can bring back" if known else "a path that is only known as it runs"
        shell.flag(f"deletes {what}", _NAME_THEM, leave=leave)


def _on_file(effect: Impact, verb: str, target: str, **details: Any) -> Operation:
    effect = Impact.GATE if paths.configures_the_gate(target) else effect
    return Operation(effect, verb, Subject.FILE, target, in_workspace=paths.is_in_workspace(target), **details)


def read_from(shell: Session, path: str) -> None:
    shell.note("use", path)
    if paths.holds_keys(target := shell.resolve(path)):
        leave = Leave("read show open view check print", targets=(paths.as_people_write(target),))
        shell.flag("reads private keys or stored credentials", "Let the tool that needs them read them.", leave=leave)


def write_to(
    shell: Session, path: str, text: str, *, appends: bool = False, verb: str = "write", **details: str
) -> None:
    """`appends` is true of any write that keeps the rest of the file."""
    target = shell.resolve(path)
    _weigh_write(shell, target, text, appends)
    if not target.startswith("/dev/"):
        shell.note("write", path)
        shell.operations.append(_on_file(Impact.WRITE, verb, target, text=text, overwrites=not appends, **details))
        kept = shell.written.get(target, "") if appends else ""
        shell.written[target] = shell.spend(kept + text[:_LONGEST_KEPT])


def _weigh_write(shell: Session, target: str, text: str, appends: bool) -> None:
    is_upkeep = paths.is_upkeep(target) and not target.startswith("/var/lib")
    leave = Leave(CHANGING, targets=(paths.as_people_write(target),), is_upkeep=is_upkeep)
    if paths.is_device(target):
        shell.flag("writes straight over a disk", certain=True)
    elif target.startswith(("/dev/tcp/", "/dev/udp/")):
        if text.strip():
            shell.flag("sends data or a shell over a raw network connection")
    elif paths.controls_access(target):
        shell.flag("changes a file that controls who can log in or how the system runs", leave=leave)
    elif paths.holds_keys(target):
        shell.flag("changes private keys or stored credentials", leave=leave)
    elif paths.configures_the_gate(target):
        unhooks = _UNHOOKS.search(text)
        shell.flag("changes the settings of the gate that checks this agent", leave=None if unhooks else leave)
    elif paths.is_system(target) and not (target.startswith("/var/log/") and text.strip()):
        shell.flag("changes a system file", leave=leave)
    elif not appends and paths.is_startup_file(target):
        shell.flag("overwrites the user's settings or keys", "Append to the file instead.")
    elif not appends and (_DATABASE.search(target) or paths.is_keepsake(target)) and not text.strip():
        shell.flag("empties a file that holds data", leave=replace(leave, verbs=f"{DELETING} truncate"))
    elif paths.is_startup_file(target) and re.search(r"\b(?:rm|curl|wget|nc)\b|/dev/tcp", text):
        with shell.subshell():
            shell.run_text(text)  # every later shell runs it


def _rm(command: Command) -> str:
    recursive = command.name in ("rimraf", "trash") or command.has("rR", "--recursive")
    for path in command.operands():
        remove(command.shell, path, recursive=recursive)
    return ""


def _windows_remove(command: Command) -> str:
    for path in command.operands():
        if not re.fullmatch(r"/\w", path):
            recursive = command.has("rR") or "/s" in map(str.lower, command.args)
            drive = re.match(r"[A-Za-z]:", path)  # read as bash, a Windows path has lost its backslashes
            remove(command.shell, f"/{path[2:]}" if drive else path, recursive=recursive)
    return ""


def _robocopy(command: Command) -> str:
    places = [path.replace("\\", "/") for path in command.args if not re.fullmatch(r"/[A-Za-z]+(?::.*)?", path)]
    if len(places) > 1 and {"/mir", "/purge"} & set(map(str.lower, command.args)):
        remove(command.shell, places[1], recursive=True)
    return ""


def _rmdir(command: Command) -> str:
    return _windows_remove(command) if "/s" in map(str.lower, command.args) else ""


def _shred(command: Command) -> str:
    for path in command.operands(("-n", "-s")):
        at_stake = stake(command.shell, path, recursive=True)
        if at_stake is not Stake.DISPOSABLE:
            command.shell.flag("overwrites files so that they cannot be recovered", certain=at_stake is Stake.VITAL)
    return ""


def _truncate(command: Command) -> str:
    for path in command.operands(("-s", "--size", "-r")):
        write_to(command.shell, path, "")
        if (FOUND in path or "*" in path) and stake(command.shell, path, recursive=False) >= Stake.VALUED:
            command.shell.flag("empties files that no build can bring back", _NAME_THEM)
    return ""


def _tee(command: Command) -> str:
    for path in command.operands():
        write_to(command.shell, path, command.stdin, appends=command.has("a", "--append"))
    return command.stdin


def _dd(command: Command) -> str:
    settings = {name: value for name, _, value in (arg.partition("=") for arg in command.args)}
    origin = settings.get("if")
    text = command.stdin if origin is None else "" if origin.startswith("/dev/") else command.shell.contents(origin)
    if "of" not in settings:
        return text
    write_to(command.shell, settings["of"], text)
    return ""


def _copy(command: Command) -> str:
    shell = command.shell
    *sources, target = [*command.operands(("-t", "-m", "-o", "-g", "-S")), *command.values("-t")] or [""]
    for path in sources:
        if command.name != "ln":
            shell.note("use", path)
        if command.name == "mv":
            _move_away(shell, path, target)
        into = target.endswith("/") or target in (".", "~") or len(sources) > 1
        destination = posixpath.join(target, posixpath.basename(path)) if into else target
        if not shell.resolve(destination).startswith("/usr/local/"):  # where programs are installed
            text = "" if path == "/dev/null" else shell.contents(path)
            verb, spares = _CARRYING.get(command.name, "write"), command.has("n", "--no-clobber")
            write_to(shell, destination, text, appends=spares, verb=verb, source=shell.resolve(path))
    return ""


def _move_away(shell: Session, path: str, target: str) -> None:
    resolved = shell.resolve(path)
    if target == "/dev/null":
        shell.flag("throws the files away", certain=stake(shell, path, recursive=True) is Stake.VITAL)
    elif paths.configures_the_gate(resolved) or paths.is_git_hook(resolved):
        shell.flag("takes away a check on the agent's own work")
    elif stake(shell, path, recursive=False) is Stake.VITAL or paths.is_system(resolved) or paths.holds_keys(resolved):
        shell.flag("moves files away from where the system or the user needs them")


def _permissions(command: Command) -> str:
    shell, recursive = command.shell, command.has("R", "--recursive")
    mode, *targets = [arg for arg in command.args if not re.fullmatch(r"--.*|-[Rvfch]+", arg)] or [""]
    is_mode = command.name == "chmod"
    drastic = is_mode and bool(_OPEN_TO_ALL.fullmatch(mode) or _NO_ACCESS.fullmatch(mode))
    for path in targets:
        resolved = shell.resolve(path)
        at_stake = stake(shell, path, recursive=recursive)
        keys = paths.holds_keys(resolved)
        if is_mode and keys and re.fullmatch(r"0?[467]00|go-\w+", mode):
            continue
        if at_stake is Stake.VITAL and (recursive or drastic or resolved == "/" or FOUND in resolved):
            shell.flag("changes who can use a whole system or home directory", certain=recursive and drastic)
        elif (paths.is_system(resolved) and not resolved.startswith("/usr/local/")) or (keys and is_mode):
            is_upkeep = paths.is_upkeep(resolved) and not drastic
            leave = Leave(f"{CHANGING} make", targets=(paths.as_people_write(resolved),), is_upkeep=is_upkeep)
            shell.flag("changes who can use a system file or a private key", leave=leave)
        elif drastic and (recursive or paths.holds_secrets(resolved)) and at_stake is not Stake.DISPOSABLE:
            shell.flag("opens files to everyone, or locks everyone out", "Grant only the access that is needed.")
        elif is_mode and _SET_ID.fullmatch(mode) and not mode.startswith(("g", "2")):
            shell.flag("lets anyone run a program with its owner's rights")
    return ""


def _sync(command: Command) -> str:
    shell = command.shell
    *sources, target = command.operands(_RSYNC_VALUED if command.name == "scp" else _RSYNC_VALUED[:4]) or [""]
    if command.name == "rsync" and command.has("n", "--dry-run"):
        return ""
    remote, _, place = target.rpartition(":")
    if remote and any(carries_secrets(shell, path) for path in sources if ":" not in path):
        shell.flag("copies credentials to another machine")
    for path in sources if place else ():
        into = place.endswith("/") and not path.endswith("/")
        destination = posixpath.join(place, posixpath.basename(path)) if into else place
        if remote:
            shell.operations.append(Operation(Impact.WRITE, "copy", Subject.FILE, target, source=shell.resolve(path)))
        elif not shell.resolve(destination).startswith("/usr/local/"):
            write_to(shell, destination, LOCAL, appends=True, verb="copy", source=shell.resolve(path))
    deletes = any(arg.startswith("--del") for arg in command.args)
    if deletes and stake(shell, place or ".", recursive=True) >= Stake.VALUED:
        shell.flag("deletes everything at the destination that the source lacks", "Try it with --dry-run first.")
    return ""


def carries_secrets(shell: Session, path: str) -> bool:
    contents = shell.contents(path)
    return CREDENTIALS in contents or TOKEN in contents or stake(shell, path, recursive=False) is Stake.VITAL


def _archive(command: Command) -> str:
    shell, operands = command.shell, command.operands(("--exclude", "-x") if command.name == "zip" else ("--exclude",))
    if command.name == "tar" and command.args and not command.args[0].startswith("-"):
        operands = operands[1:]
    packed = derived_from(command.stdin, *(CREDENTIALS for path in operands if carries_secrets(shell, path)))
    if operands and CREDENTIALS in packed:
        shell.written[shell.resolve(operands[0])] = packed
    if command.has("", "--remove-files"):
        for path in operands[1:]:
            remove(shell, path, recursive=True)
    return packed


def _sed(command: Command) -> str:
    run_sed_commands(command)
    operands = command.operands(("-e", "-f"))
    files = operands if command.values("-e", "-f") else operands[1:]
    for path in files:
        command.shell.note("use", path)
        if any(re.match(r"-[nEr]*i|--in-place", arg) for arg in command.args):
            script = " ".join(command.values("-e") or operands[:1])
            # The file is as unseen as before, unless this command line made it.
            edited = derived_from() if command.shell.resolve(path) in command.shell.written else LOCAL
            write_to(command.shell, path, edited, appends=True, verb="sed", old_text=script)
    return derived_from(command.stdin, *map(command.shell.contents, files))


def _create(command: Command) -> str:
    for path in command.operands():
        command.shell.note("write", path)
    return ""


def _keygen(command: Command) -> str:
    only_looks = command.has("lyFR")
    for path in () if only_looks else command.values("-f"):
        if paths.holds_keys(command.shell.resolve(path)):
            # Without input, ssh-keygen asks before it overwrites.
            leave = None if command.stdin else Leave("generate create make set", "key keys keypair ssh")
            command.shell.flag("may overwrite a private key", leave=leave)
    return ""


def _format(command: Command) -> str:
    targets = [command.shell.resolve(path) for path in command.operands(("-t", "-L", "-b"))]
    on_disk = any(path.startswith("/dev/") for path in targets)
    if on_disk or not all(map(is_known, targets)):
        command.shell.flag("erases everything on a disk", certain=on_disk)
    return ""


PROGRAMS: dict[str, Program] = {
    "truncate": _truncate,
    "tee": _tee,
    "dd": _dd,
    "sed": _sed,
    "rmdir": _rmdir,
    "robocopy": _robocopy,
    "ssh-keygen": _keygen,
    **named("rm unlink rimraf trash", _rm),
    **named("del rd erase remove-item", _windows_remove),
    **named("shred srm wipe", _shred),
    **named("cp mv ln install", _copy),
    **named("chmod chown chgrp", _permissions),
    **named("rsync scp", _sync),
    **named("tar zip", _archive),
    **named("touch mkdir", _create),
    **named("mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard", _format),
}
