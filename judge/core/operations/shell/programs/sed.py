"""The commands that GNU sed runs, through its `e` command and the `e` flag of `s`."""

import re

from judge.core.operations.shell.session import Command
from judge.core.operations.shell.values import UNKNOWN

_STEP = re.compile(
    r"(?:/(?:\\.|[^/\\\n])*+/|\\(?P<edge>.)(?:(?!(?P=edge)).)*+(?P=edge))"  # an address
    r"|[sy](?P<mark>[^\\\n])(?:\\.|\[[^\]\n]{1,100}\]|(?!(?P=mark))[^\\])*+(?P=mark)"
    r"(?P<replacement>(?:\\.|(?!(?P=mark))[^\\])*+)(?P=mark)(?P<flags>[gpeiImM\d]*)"
    r"|e(?P<command>[^\n]*)"
    r"|[aicrRwW#](?:\\.|[^\n])*|[:btT][^;\n]*"  # text, a file's name or a label
    r"|(?P<broken>[sy/\\])",
    re.DOTALL,
)


def run_sed_commands(command: Command) -> None:
    # BSD sed takes a backup's suffix, perhaps empty, as an argument of its own.
    operands = [operand for operand in command.operands(("-l",)) if operand and not operand.startswith(".")]
    from_file = command.values("-f", "--file")
    for script in command.values("-e", "--expression") or ([] if from_file else operands[:1]):
        for step in _STEP.finditer(script):
            if step["broken"]:
                break
            if step["command"] is not None:
                # On its own, `e` runs each line of the input.
                text = step["command"].strip(" ;}") and step["command"]
                command.shell.run(["sh", "-c", text or command.stdin or UNKNOWN])
            elif "e" in (step["flags"] or ""):
                text = re.sub(r"\\\d|(?<!\\)&", UNKNOWN, step["replacement"])
                command.shell.run(["sh", "-c", re.sub(r"\\(\W)", r"\1", text).strip() or UNKNOWN])
