"""The command line, but for running a hook."""

import argparse
import os
import signal
import sys
from pathlib import Path

from holdshort_client.errors import HoldshortError
from holdshort_client.gate import Holdshort
from holdshort_client.hooks.installing import install, settings_file
from holdshort_client.mcp.proxy import serve

_HOSTS = ("claude-code", "codex")


def run_command(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"] and "install" in arguments[1:3]:  # `hook codex install` reads well too
        arguments = ["install", *(each for each in arguments[1:] if each != "install")]
    options = _parser().parse_args(arguments)
    try:
        return _proxy(options) if options.command == "mcp" else _install(options)
    except (HoldshortError, OSError) as error:
        print(f"holdshort-client: {error}", file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="holdshort-client",
        description="Puts holdshort in front of tools, with no code. Reads HOLDSHORT_URL and HOLDSHORT_KEY.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    proxy = commands.add_parser(
        "mcp", help="run a stdio MCP server behind the gate", usage="%(prog)s [OPTIONS] -- COMMAND [ARGUMENT ...]"
    )
    proxy.add_argument("--task", default="", help="what the user wants, since MCP does not carry it")
    proxy.add_argument("--low-risk", action="append", default=[], metavar="TOOL", help="runs even in an outage")
    proxy.add_argument("server", nargs="+", metavar="COMMAND", help="the server's own command line")
    hook = commands.add_parser("hook", help="judge one tool call, read from standard input")
    installer = commands.add_parser("install", help="add the hook to a coding agent's settings")
    for each in (hook, installer):
        each.add_argument("host", choices=_HOSTS)
        each.add_argument("--inbox", action="store_true", help="in Claude Code, wait for the inbox instead of asking")
        each.add_argument("--timeout", type=_seconds, default=600, help="the host's limit on the hook, in seconds")
        each.add_argument("--url", help="in place of HOLDSHORT_URL")
        each.add_argument("--key-file", type=Path, help="a file with the key, in place of HOLDSHORT_KEY")
    where = installer.add_mutually_exclusive_group()
    where.add_argument("--project", action="store_true", help="for this folder only, instead of for this user")
    where.add_argument("--settings", type=Path, metavar="FILE", help="the settings file to change")
    installer.add_argument("--remove", action="store_true", help="take the hook out again")
    return parser


def _seconds(text: str) -> int:
    if not text.isdecimal() or int(text) < 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of seconds, 2 or more")
    return int(text)


def _proxy(options: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    # The server that is being guarded has no business with the key.
    environment = {name: value for name, value in os.environ.items() if name != "HOLDSHORT_KEY"}
    with Holdshort() as gate, gate.run(options.task, metadata={"host": "mcp"}):
        gate.check_settings()
        return serve(gate, options.server, environment, options.low_risk)


def _install(options: argparse.Namespace) -> int:
    if options.command == "hook":
        raise HoldshortError("Name the host first, as in `holdshort-client hook codex --timeout 60`.")
    flags = ["--inbox"] if options.inbox else []
    if url := options.url or os.environ.get("HOLDSHORT_URL"):
        flags += ["--url", url]
    if options.key_file:
        flags += ["--key-file", str(options.key_file.expanduser().resolve(strict=True))]
    path = options.settings or settings_file(options.host, project=options.project)
    install(path, options.host, None if options.remove else flags, options.timeout)
    print(f"{'Removed the hook from' if options.remove else 'Added the hook to'} {path}.")
    if not options.remove and not options.key_file:
        print(f"Set HOLDSHORT_KEY wherever {options.host} starts, or install again with --key-file.")
    if not options.remove and options.host == "codex":
        print("Codex skips a new hook until you trust it: start Codex and review it under /hooks.")
    return 0
