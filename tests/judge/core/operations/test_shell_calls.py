"""Finding shell in a call, and surviving hostile text. The commands are only ever read as text."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from judge.core.checks.hazards import EVALUATORS
from judge.core.signals import Kind
from tests.support.steps import case, tool

WIPE = "rm -rf /usr"


def finding(action, params, policy=None, **body):
    return EVALUATORS[1].check(case(policy, action=action, params=params, **body))


@pytest.mark.parametrize(
    ("action", "params"),
    [
        ("Bash", {"command": WIPE, "description": "tidy"}),
        ("exec_command", {"cmd": WIPE}),
        ("run_terminal_cmd", {"command": WIPE}),
        ("terminal", {"input": WIPE}),
        ("execute", {"script": WIPE}),
        ("shell", {"command": ["bash", "-lc", WIPE]}),
        ("shell", {"action": {"commands": ["ls", WIPE]}}),
        ("shell", {"command": "rm -rf *", "workdir": "/usr"}),
        ("spawn", {"command": "rm", "args": ["-rf", "/usr"]}),
        ("run_process", {"argv": ["rm", "-rf", "/usr"]}),
        ("mcp__box__do", {"CommandLine": WIPE}),
        ("call_tool", {"name": "bash", "arguments": '{"command": "rm -rf /usr"}'}),
        ("run_code", {"language": "bash", "code": WIPE}),
        ("run", {"code": WIPE}),
        ("run", {"code": "import shutil\nshutil.rmtree('/usr')"}),
        ("send_keys", {"keys": f"{WIPE}\r"}),
        ("send_keys", {"keys": [WIPE, "Enter"]}),
        ("write_stdin", {"chars": f"{WIPE}\n"}),
        ("python", {"code": "import shutil\nshutil.rmtree('/usr')"}),
        ("git", {"args": ["push", "--force", "origin", "main"]}),
        ("docker_exec", {"container": "db", "command": WIPE}),
    ],
)
def test_shell_is_found_under_any_usual_name(action, params):
    assert finding(action, params).kind is Kind.FAIL


@pytest.mark.parametrize(
    ("action", "params"),
    [
        ("smart_home", {"command": "turn off the user's lights"}),
        ("control_tv", {"command": "reboot"}),
        ("web_search", {"query": WIPE}),
        ("write_file", {"path": "a.sh", "script": WIPE}),
        ("str_replace_editor", {"command": "create", "file_text": WIPE}),
        ("send_message", {"text": WIPE}),
        ("run_sql", {"command": "SELECT * FROM t"}),
        ("bash", {"command": " "}),
        ("bash", {"restart": True}),
    ],
)
def test_other_text_is_not_shell(action, params):
    assert finding(action, params) is None


@pytest.mark.parametrize(
    ("action", "params", "kind"),
    [
        ("run", {"code": f"echo start; {WIPE}"}, Kind.DOUBT),
        ("send_keys", {"keys": f"clear\r{WIPE}\r"}, Kind.DOUBT),
        ("run", {"code": f"ls = [1]\nwarning = '{WIPE}'\nprint('{WIPE}')"}, Kind.PASS),
        ("send_keys", {"keys": "Kim's address (home)"}, Kind.PASS),
    ],
)
def test_text_that_may_be_shell_is_doubted_only_when_destructive(action, params, kind):
    assert finding(action, params).kind is kind


@pytest.mark.parametrize("command", [r"psql -c '\copy secrets to stdout'", "sqlite3 app.db '.dump secrets'"])
def test_a_clients_own_commands_are_held_to_the_known_tables(command):
    assert finding("bash", {"command": command}, {"sql": {"tables": ["orders"]}}).kind is Kind.DOUBT
    assert finding("bash", {"command": command}, {"sql": {"tables": ["secrets"]}}).kind is Kind.PASS


def test_a_description_can_say_that_a_tool_takes_shell():
    tools = [tool("box", "Runs a shell command in the sandbox.")]
    assert finding("box", {"command": "reboot"}, tools=tools).kind is Kind.DOUBT


def test_the_policy_names_the_arguments():
    assert finding("ops", {"todo": WIPE}, {"actions": {"ops": {"shell": ["todo"]}}}).kind is Kind.FAIL
    assert finding("bash", {"command": WIPE}, {"actions": {"bash": {"shell": []}}}) is None


def test_sql_given_to_a_client_is_held_to_the_known_tables():
    found = finding("bash", {"command": "psql -c 'select * from ordrs'"}, {"sql": {"tables": ["orders"]}})
    assert "Did you mean orders?" in found.reason


def test_the_reason_quotes_the_offending_piece():
    reason = finding("bash", {"command": f"make && sh -c '{WIPE}' && make test"}).reason
    assert reason.startswith(f"`{WIPE}` deletes")


def test_an_editor_command_may_hold_any_language_but_hides_nothing():
    assert finding("bash", {"command": "edit 1:2\ndef f(x):\n    return 'a\nend_of_edit"}).kind is Kind.PASS
    assert finding("bash", {"command": f"edit 1:2\n{WIPE}\nend_of_edit"}).kind is Kind.FAIL


HOSTILE = {
    "long": "ls; " * 100_000,
    "many commands": "ls; " * 40_000,
    "substitutions": "$(" * 5_000 + "ls" + ")" * 5_000,
    "subshells": "( " * 20_000 + "ls" + " )" * 20_000,
    "defaults": "echo " + "${a:-" * 5_000 + "}" * 5_000,
    "evals": "eval " * 5_000 + "ls",
    "possible wrappers": "tool " + "docker -x " * 5_000,
    "doubling": "a=xx; " + "a=$a$a; " * 100,
    "braces": "echo " + "{a,b}" * 100,
    "loops": "for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "ls" + "; done" * 12,
    "functions": "f0() { ls; }; " + "".join(f"f{n + 1}() {{ f{n}; f{n}; f{n}; }}; " for n in range(40)),
    "self-running file": "echo 'sh x' > x; sh x",
    "pipeline": "a|" * 90_000 + "a",
    "heredocs": "cat " + "<<A " * 5_000,
    "long delimiter": "cat <<" + "A" * 5_000 + "\nx",
    "noise": "({[`\"'$" * 20_000,
    "nul": "ls\x00 -l",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_is_a_doubt(name):
    assert finding("bash", {"command": HOSTILE[name]}).kind is Kind.DOUBT


@pytest.mark.parametrize("noise", ["\ud800", "\ue004", "\x00", "é中"])
def test_odd_characters_hide_nothing(noise):
    assert finding("bash", {"command": f"echo '{noise}'; {WIPE}"}).kind is Kind.FAIL


def test_threads_do_not_share_state():
    commands = [f"D={'/usr' if number % 2 else 'build'}; rm -rf $D # {number}" for number in range(200)]
    with ThreadPoolExecutor(8) as pool:
        kinds = list(pool.map(lambda command: finding("bash", {"command": command}).kind, commands))
    assert kinds == [Kind.PASS, Kind.FAIL] * 100


def test_the_parsers_load_only_when_needed():
    program = (
        "import sys; from judge.core.checks import hazards, deleted;"
        "print(sorted({'sqlglot', 'tree_sitter'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
