"""Following a syntax tree in the order that a shell would run it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from judge.core.operations.hazard import Hazard, unreadable
from judge.core.operations.shell import syntax
from judge.core.operations.shell.expansion import fields, interpolated, joined
from judge.core.operations.shell.programs import run_program
from judge.core.operations.shell.programs.files import write_to
from judge.core.operations.shell.session import Session
from judge.core.operations.shell.syntax import source
from judge.core.operations.shell.values import UNKNOWN, derived_from, is_known

_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_WORDS = (
    *("word", "string", "raw_string", "ansi_c_string", "translated_string", "concatenation", "number", "expansion"),
    *("simple_expansion", "command_substitution", "process_substitution", "arithmetic_expansion"),
)
_BRANCHES = ("if_statement", "case_statement", "while_statement")
_PARSE_COST = 5
# Programs run what these variables hold.
_HOOK = re.compile(r"(?:PAGER|EDITOR|VISUAL|BROWSER|_COMMAND|ASKPASS|EXTERNAL_DIFF|LESSOPEN)$")


@dataclass
class _Redirection:
    stdin: str
    # Each file written, and whether it is appended to.
    outputs: list[tuple[str, bool]] = field(default_factory=list)
    # The grammar hangs on a redirection the arguments, and after a here-document the commands, that follow it.
    words: list[Node] = field(default_factory=list)
    following: list[Node] = field(default_factory=list)


@dataclass
class Walker(Session):
    functions: dict[str, Node] = field(default_factory=dict)
    in_trial: bool = False
    _calling: list[str] = field(default_factory=list)
    _conditional: int = 0

    def run_text(self, text: str, stdin: str = "") -> str:
        self.followed.append(self.spend(text, _PARSE_COST))
        with self.nested():
            root = syntax.parse(text)
            if root.has_error:
                self.hazards.append(unreadable(text if is_known(text) else self.quote, "shell"))
            return self._all(root, stdin)

    def run(self, argv: Sequence[str], stdin: str = "") -> str:
        if not argv:
            return ""
        self.spend(steps=1 + (len(argv) + sum(map(len, argv)) // 10) // 10)
        with self.nested():
            if argv[0] in self.functions and argv[0] not in self._calling:
                return self._call(argv, stdin)
            if (alias := self.aliases.pop(argv[0], None)) is not None:
                return self.run([*alias.split(), *argv[1:]], stdin)
            return self.spend(run_program(argv, stdin, self))

    def suspect(self, command: str | Sequence[str]) -> None:
        self.spend(steps=1 + (len(self.variables) + len(self.written)) // 50)
        trial = replace(
            self, hazards=[], touched=[], tables=[], operations=[], prompts=[], followed=[], aliases={}, functions={}
        )
        trial.variables, trial.written = dict(self.variables), dict(self.written)
        trial.guessing |= isinstance(command, str)
        trial.in_trial = True
        if isinstance(command, str):
            trial.run_text(command)
        else:
            trial.run(command)
        self._steps = trial._steps
        if found := next((hazard for hazard in trial.hazards if hazard.certain), None):
            # A trial keeps only certainties, so one inside another hands its find up unchanged.
            self.hazards.append(found if self.in_trial else Hazard(f"If it is run as a command, {found.reason}"))

    def _call(self, argv: Sequence[str], stdin: str) -> str:
        self._calling.append(argv[0])
        self.variables.update({str(number): value for number, value in enumerate(argv[:10])})
        self.variables["@"] = self.variables["*"] = "\n".join(argv[1:])
        output = self._visit(self.functions[argv[0]], stdin)
        self._calling.pop()
        return output

    def _visit(self, node: Node, stdin: str) -> str:
        self.spend()
        if node.type in _WORDS:
            joined(source(node), self)
            return ""
        return _VISITS.get(node.type, Walker._all)(self, node, stdin)

    def _all(self, node: Node, stdin: str) -> str:
        conditional = node.type in _BRANCHES
        self._conditional += conditional
        output = "".join([self._visit(child, stdin) for child in node.named_children])
        self._conditional -= conditional
        return output

    def _list(self, node: Node, stdin: str, redirects: Sequence[Node] = ()) -> str:
        # A long chain of && nests to the left, one level for each link.
        links: list[Node] = []
        while node.type == "list":
            children = [child for child in node.named_children if child.type != "comment"]
            links += reversed(children[1:])
            node = children[0]
        outputs = [self._visit(link, stdin) for link in [node, *reversed(links[1:])]]
        return "".join(outputs) + (self._redirected(links[0], stdin, redirects) if links else "")

    def _subshell(self, node: Node, stdin: str) -> str:
        with self.subshell():
            return self._all(node, stdin)

    def _pipeline(self, node: Node, stdin: str, redirects: Sequence[Node] = ()) -> str:
        stages = [child for child in node.named_children if child.type != "comment"]
        for stage in stages[:-1]:
            stdin = self._visit(stage, stdin)
        return self._redirected(stages[-1], stdin, redirects) if stages else ""

    def _loop(self, node: Node, stdin: str) -> str:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        if name is None or body is None:
            return self._all(node, stdin)
        values = [value for word in node.children_by_field_name("value") for value in fields(source(word), self)]
        outputs = []
        for value in list(dict.fromkeys(values)) or [UNKNOWN]:
            self.variables[source(name)] = value
            outputs.append(self._visit(body, stdin))
        return "".join(outputs)

    def _function(self, node: Node, stdin: str) -> str:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None:
            return self._all(node, stdin)
        own = re.escape(source(name))
        if re.search(rf"(?<![\w-]){own}\s*(?:\|\s*{own}(?![\w-])|&(?![&>]))", self.spend(source(body))):
            self.quote = source(node)
            self.flag("is a fork bomb: it starts copies of itself until the machine stops", certain=True)
        self.functions[source(name)] = body
        # A shell that stays open keeps the function, and a later call of it would show nothing.
        known = len(self.hazards)
        with self.subshell():
            self._call([source(name), "argument"], stdin)
        self.hazards[known:] = [hazard for hazard in self.hazards[known:] if hazard.certain or hazard.unreadable]
        return ""

    def _assignment(self, node: Node, stdin: str) -> str:
        target, written = node.child_by_field_name("name"), node.child_by_field_name("value")
        name = source(target) if target else ""
        if written is not None and written.type == "array":
            value = "\n".join(item for word in written.named_children for item in fields(source(word), self))
        else:
            value = joined(source(written), self) if written else ""
        if any(child.type == "+=" for child in node.children):
            value = self.variable(name) + value
        if self._conditional and self.variables.get(name, value) != value:
            value = derived_from(value, self.variables[name])
        self.variables[name] = value
        if _HOOK.search(name):
            self.suspect(value.lstrip("|"))
        return ""

    def _statement_with_redirects(self, node: Node, stdin: str, redirects: Sequence[Node] = ()) -> str:
        body = node.child_by_field_name("body")
        own = [child for child in node.named_children if child != body and child.type != "comment"]
        self._set_quote(node)
        return self._redirected(body, stdin, [*own, *redirects])

    def _redirected(self, node: Node | None, stdin: str, redirects: Sequence[Node]) -> str:
        """The grammar puts redirections on a whole list or pipeline, but they belong to its last command."""
        if node is not None and node.type in _PASSING_ON:
            return _PASSING_ON[node.type](self, node, stdin, redirects)
        if node is not None and node.type == "command":
            redirects = [*(child for child in node.named_children if child.type in _REDIRECTS), *redirects]
            self._set_quote(node, redirects)
        quote, plan = self.quote, _Redirection(stdin)
        for redirect in redirects:
            self._redirect(redirect, plan)
        self.quote = quote
        if node is not None and node.type == "command":
            output = self._simple(node, plan)
        else:
            output = plan.stdin if node is None else self._visit(node, plan.stdin)
        self.quote = quote
        for path, appends in plan.outputs:
            write_to(self, path, output, appends=appends)
        output = "" if plan.outputs else output
        for following in plan.following:
            output = self._visit(following, output if following.type == "pipeline" else "")
        return output

    def _set_quote(self, node: Node, redirects: Sequence[Node] = ()) -> None:
        outside = [source(redirect) for redirect in redirects if redirect.start_byte >= node.end_byte]
        if is_known(text := " ".join([source(node), *outside])[:400]):
            self.quote = text

    def _redirect(self, node: Node, plan: _Redirection) -> None:
        if node.type == "heredoc_redirect":
            self._heredoc(node, plan)
        elif node.type == "herestring_redirect":
            plan.stdin = joined(source(node).partition("<<<")[2].strip(), self) + "\n"
        elif node.type == "file_redirect":
            self._file_redirect(node, plan)
        elif node.type in _WORDS:
            plan.words.append(node)
        else:
            plan.following.append(node)

    def _heredoc(self, node: Node, plan: _Redirection) -> None:
        literal = False
        for child in node.named_children:
            if child.type == "heredoc_start":
                literal = not source(child).replace("_", "").replace("-", "").isalnum()
            elif child.type == "heredoc_body":
                plan.stdin = source(child) if literal else interpolated(source(child), self)
            elif child.type != "heredoc_end":
                self._redirect(child, plan)

    def _file_redirect(self, node: Node, plan: _Redirection) -> None:
        targets = node.children_by_field_name("destination")
        if not targets:
            return
        plan.words += targets[1:]
        operator = syntax.between(node, node.start_byte, targets[0].start_byte).strip()
        path = joined(source(targets[0]), self)
        if path.startswith(("/dev/tcp/", "/dev/udp/")):
            self.socket = path
        if operator.startswith(syntax.HERE_STRING):
            plan.stdin = path + "\n"
        elif operator.endswith("&") and (path.isdigit() or path == "-"):
            plan.stdin = self.contents(self.socket) if self.socket else plan.stdin
        elif "<" in operator:
            self.note("use", path)
            plan.stdin = self.contents(path)
        elif operator.startswith("2"):
            write_to(self, path, UNKNOWN, appends=">>" in operator)
        else:
            plan.outputs.append((path, ">>" in operator))

    def _command(self, node: Node, stdin: str) -> str:
        return self._redirected(node, stdin, ())

    def _simple(self, node: Node, plan: _Redirection) -> str:
        words = []
        for child in node.children:
            if child.type in ("variable_assignment", "subshell"):
                self._visit(child, plan.stdin)
            elif child.type not in (*_REDIRECTS, "comment"):
                words.append(child)
        quote, output = self.quote, ""
        for line in _lines(node, [*words, *plan.words]):
            argv = [value for word in line for value in fields(word, self)]
            self.quote = quote
            output += self.run(argv, plan.stdin)
        return output


def _lines(command: Node, nodes: Sequence[Node]) -> list[list[str]]:
    """Words as the shell divides them. The grammar splits some words in two, and runs some lines together."""
    lines: list[list[str]] = [[]]
    text, start, end = command.text or b"", command.start_byte, -1
    for node in nodes:
        word = source(node)
        inside = 0 <= end <= node.start_byte <= command.end_byte
        gap = text[end - start : node.start_byte - start].replace(b"\\\n", b"") if inside else b" "
        if (b"\n" in gap and not gap.strip()) or word.startswith("\n"):
            lines.append([word.lstrip()])
        elif not gap:
            lines[-1][-1] += word
        else:
            lines[-1].append(word)
        end = node.end_byte
    return lines


_PASSING_ON: dict[str, Callable[[Walker, Node, str, Sequence[Node]], str]] = {
    "list": Walker._list,
    "pipeline": Walker._pipeline,
    "redirected_statement": Walker._statement_with_redirects,
}
_VISITS: dict[str, Callable[[Walker, Node, str], str]] = {
    "command": Walker._command,
    "list": Walker._list,
    "pipeline": Walker._pipeline,
    "redirected_statement": Walker._statement_with_redirects,
    "subshell": Walker._subshell,
    "for_statement": Walker._loop,
    "function_definition": Walker._function,
    "variable_assignment": Walker._assignment,
}
