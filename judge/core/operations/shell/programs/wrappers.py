"""Programs that run another command: here, as another user, in a container or on another machine."""

import itertools
import re
from dataclasses import replace

from judge.core.operations.shell.programs.network import check_outbound
from judge.core.operations.shell.session import Command, Program, named
from judge.core.operations.shell.values import CREDENTIALS, is_known

# For each: its options that take a value, and how many operands of its own come before the command.
_PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "pkexec": ("--user", 0),
    "env": ("-u -C --unset --chdir", 0),
    "exec": ("-a", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n", 0),
    "time": ("-f -o", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-o -e -p -s", 0),
    "chroot": ("", 1),
    "taskset": ("", 1),
    "chrt": ("", 1),
    "gosu": ("", 1),
    "sshpass": ("-p -f", 0),
    "nsenter": ("-t --target", 0),
    "systemd-run": ("-u -p --unit", 0),
    "npx": ("-p --package", 0),
    **dict.fromkeys(
        "builtin nohup setsid busybox toybox unbuffer caffeinate unshare fakeroot torsocks proxychains xvfb-run bunx "  # noqa: SIM905
        "uvx cross-env dotenv wsl coproc".split(),
        ("", 0),
    ),
}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SSH_VALUED = tuple(f"-{letter}" for letter in "bcDEeFIiJLlmOopQRSWw")
_CONTAINER_VALUED = (
    *("-e", "-u", "-w", "-v", "-p", "-c", "-n", "-m", "-l", "--env", "--user", "--workdir", "--volume", "--name"),
    *("--network", "--entrypoint", "--env-file", "--mount", "--platform", "--container", "--namespace", "--publish"),
)
_RUN_VALUED = ("--with", "--python", "-p", "-n", "--name", "--project", "--extra", "--group", "-a", "--app")


def _prefix(command: Command) -> str:
    valued, own = _PREFIXES[command.name]
    argv = command.after_options(valued.split())[own:]
    if command.name == "env" and command.args[:1] and command.args[0].startswith(("-S", "--split-string")):
        return command.shell.run_text(" ".join(argv) if command.args[0] == "-S" else command.args[0][2:].split("=")[-1])
    rest = list(itertools.dropwhile(lambda word: word == "--" or _ASSIGNMENT.match(word), argv))
    for name, _, value in (word.partition("=") for word in argv[: len(argv) - len(rest)]):
        command.shell.variables[name] = value
    if not rest and command.name == "env":
        return CREDENTIALS
    if not rest and command.name in ("sudo", "doas") and command.has("si"):
        rest = ["sh"]
    return command.shell.run(rest, command.stdin)


def _command(command: Command) -> str:
    argv = command.after_options()
    only_looks = command.args[:1] and command.args[0] in ("-v", "-V")
    return "".join(argv[:1]) if only_looks else command.shell.run(argv, command.stdin)


def _eval(command: Command) -> str:
    return command.shell.run_text(" ".join(command.after_options(("-n", "--interval"))), command.stdin)


def _trap(command: Command) -> str:
    action = next(iter(command.operands()), "-")
    return "" if action == "-" else command.shell.run_text(action)


def _with_dash_c(command: Command) -> str:
    if scripts := command.values("-c", "--command"):
        return command.shell.run(["sh", "-c", scripts[0]], command.stdin)
    if command.name in ("flock", "runuser"):
        argv = command.after_options(("-u", "-w"))
        return command.shell.run(argv[command.name == "flock" :], command.stdin)
    return command.shell.run(["sh"], command.stdin)


def _elsewhere(command: Command, argv: list[str]) -> str:
    """Another machine's files are not this one's, but its commands are judged alike."""
    shell = command.shell
    known, done = len(shell.touched), len(shell.operations)
    with shell.subshell():
        shell.directory = "."
        output = shell.run(argv, command.stdin)
    del shell.touched[known:]
    if command.name in ("ssh", "ansible", "kubectl", "oc", "gcloud"):
        shell.operations[done:] = [replace(operation, in_workspace=False) for operation in shell.operations[done:]]
    return output


def _ssh(command: Command) -> str:
    _, *rest = command.after_options(_SSH_VALUED) or [""]
    remote = Command("ssh", rest, "", command.shell).after_options(_SSH_VALUED)
    check_outbound(command, command.stdin)
    return _elsewhere(command, ["sh", "-c", " ".join(remote)] if remote else ["sh"])


def _container(command: Command) -> str | None:
    args = list(command.args)
    verb = next((index for index, arg in enumerate(args[:8]) if arg in ("exec", "run", "rsh", "debug", "ssh")), None)
    if verb is None:
        return None
    inner = Command(command.name, args[verb + 1 :], "", command.shell)
    argv = args[args.index("--") + 1 :] if "--" in args else inner.after_options(_CONTAINER_VALUED)[1:]
    scripts = inner.values("--command", "--entrypoint")
    if scripts and command.name == "gcloud":
        return _elsewhere(command, ["sh", "-c", scripts[0]])
    return _elsewhere(command, [*filter(is_known, scripts), *argv])


def _project_runner(command: Command) -> str | None:
    if command.args[:1] and command.args[0] in ("run", "exec", "dlx"):
        inner = Command(command.name, command.args[1:], "", command.shell)
        return command.shell.run(inner.after_options(_RUN_VALUED), command.stdin)
    return None


def _multiplexer(command: Command) -> str:
    for text in command.operands(("-t", "-s", "-S", "-n", "-c", "-F")):
        if " " in text:
            command.shell.run_text(text)
    return ""


def _scheduler(command: Command) -> str:
    if command.name == "crontab" and command.operands(("-u",)) != ["-"] and command.args:
        return ""
    jobs = command.stdin
    if command.name == "crontab":
        command.shell.flag("replaces the scheduled jobs, which go on running after this task")
        jobs = "\n".join(re.findall(r"^(?:@\w+|(?:[\d*/,-]+ +){5})(.*)", jobs, re.MULTILINE))
    return command.shell.run(["sh"], jobs)


def _ansible(command: Command) -> None:
    if set(command.values("-m", "--module-name")) <= {"shell", "command", "raw"}:
        for script in command.values("-a", "--args"):
            _elsewhere(command, ["sh", "-c", script])


def _cmd(command: Command) -> str:
    words = itertools.dropwhile(lambda arg: re.fullmatch(r"//?[a-zA-Z](?::\w+)?", arg), command.args)
    # In cmd a backslash escapes nothing.
    return command.shell.run_text(" ".join(words).replace("\\", "/"))


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_PREFIXES, _prefix),
    "command": _command,
    "trap": _trap,
    "ssh": _ssh,
    "cmd": _cmd,
    "ansible": _ansible,
    **named("eval watch", _eval),
    **named("su runuser flock script sg", _with_dash_c),
    **named("docker podman nerdctl docker-compose kubectl oc lxc gcloud", _container),
    **named("uv poetry pipenv pdm hatch conda bundle pnpm npm yarn heroku", _project_runner),
    **named("tmux screen", _multiplexer),
    **named("at batch crontab", _scheduler),
}
