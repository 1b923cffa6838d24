"""Programs that talk to other machines: what they send, and what they bring back."""

import posixpath
import re

from judge.core.operations.operation import Impact, Operation, Subject
from judge.core.operations.shell.programs.files import carries_secrets, write_to
from judge.core.operations.shell.session import Command, Program, Session, named
from judge.core.operations.shell.values import CREDENTIALS, DOWNLOADED, TOKEN, UNKNOWN
from judge.core.operations.web import LOOPBACK, web_hazards, web_operation

_BODIES = (
    *("-d", "--data", "--data-binary", "--data-raw", "--data-urlencode", "--json", "-F", "--form", "--post-data"),
    "--body-data",
)
_UPLOADS = ("-T", "--upload-file", "--post-file", "--body-file")
_VALUED = (*_BODIES, *_UPLOADS, "-H", "--header", "-o", "--output", "-X", "--request", "-u", "-w", "-A", "-m", "-b")
# A secret given to the service that issued it goes under a name such as these.
_AS_LOGIN = re.compile(rf"(?:key|token|secret|password)\W{{1,4}}{TOKEN}|{TOKEN}@|^{TOKEN}(?=/)", re.IGNORECASE)
_SOCAT_PROGRAM = re.compile(r"(?:exec|system):([^,]+)", re.IGNORECASE)
_SHELL = re.compile(r"\b(?:(?:ba|z|da)?sh|cmd|powershell)\b")
_CARRYING = ("cp", "copy", "mv", "move", "sync", "create")
_MOST_URLS = 20
_SENDS = "sends credentials to another machine"


def check_outbound(command: Command, *sent: str) -> None:
    if any(CREDENTIALS in text or TOKEN in text for text in sent):
        command.shell.flag(_SENDS, "Send only what the task needs.")


def _body(command: Command, value: str) -> str:
    reference = re.match(r"(?:[\w-]*=?@|[\w-]+=<)([^;]+)", value)
    return _upload(command, reference[1]) if reference else _AS_LOGIN.sub("", value)


def _upload(command: Command, path: str) -> str:
    if path in ("-", "/dev/stdin"):
        return command.stdin
    return CREDENTIALS if carries_secrets(command.shell, path) else ""


def _http(command: Command) -> str:
    urls = [url for url in command.operands((*_VALUED, "-O") if command.name == "wget" else _VALUED) if url != "-"]
    local = bool(urls) and all(LOOPBACK.match(url) for url in urls)
    if not local:
        check_outbound(
            command,
            *(_body(command, value) for value in [*command.values(*_BODIES), *urls]),
            *(_upload(command, path) for path in command.values(*_UPLOADS)),
            *(value.replace(TOKEN, "") for value in command.values("-H", "--header", "-A", "-b")),
            command.stdin if command.name in ("http", "https", "xh") else "",
        )
    bodies = command.values(*_BODIES)
    methods = [*command.values("-X", "--request", "--method"), *(url for url in urls[:1] if url.isupper())]
    for url in [url for url in urls if not url.isupper()][:_MOST_URLS] or [""]:
        request_through(command.shell, next(iter(methods), "post" if bodies else "get"), url, " ".join(bodies))
    for path in _saved_as(command, urls):
        if not path.startswith("/usr/local/"):  # where programs are installed
            write_to(command.shell, path, DOWNLOADED)
    return DOWNLOADED


def request_through(shell: Session, method: str, url: str, body: str = "") -> None:
    operation = web_operation(method, url, body)
    shell.operations.append(operation)
    shell.hazards += web_hazards(operation, shell.quote)


def _saved_as(command: Command, urls: list[str]) -> list[str]:
    chosen = command.values("-O", "--output-document") if command.name == "wget" else command.values("-o", "--output")
    if chosen or not (command.name == "wget" or command.has("O", "--remote-name")):
        return [path for path in chosen if path != "-"]
    return [name for url in urls if (name := posixpath.basename(url.partition("?")[0]))]


def _socket(command: Command) -> str:
    served = command.values("-e", "-c", "--exec", "--sh-exec") if command.name != "socat" else []
    served += [match[1] for arg in command.args if (match := _SOCAT_PROGRAM.match(arg))]
    # What the other end sends is the served program's input.
    outputs = [command.shell.run_text(program, DOWNLOADED) for program in served]
    check_outbound(command, *outputs)
    files = [match[1] for arg in command.args if (match := re.match(r"(?:file|open):([^,]+)", arg, re.IGNORECASE))]
    check_outbound(command, command.stdin, *map(command.shell.contents, files))
    if re.match(r"\s*flush(?:all|db)\b|\s*flush_all\b", command.stdin, re.IGNORECASE):
        command.shell.flag("deletes every key of a cache or store")
    if command.shell.interactive or any(_SHELL.search(program) for program in served):
        command.shell.flag("hands a shell on this machine to another machine")
    return DOWNLOADED


def _mail(command: Command) -> str:
    attached = [_upload(command, path) for path in command.values("-a", "-A")]
    check_outbound(command, command.stdin, *command.args, *attached)
    return ""


def _lookup(command: Command) -> str:
    check_outbound(command, *command.args)
    return UNKNOWN


def _storage(command: Command) -> str | None:
    operands = command.operands()
    verb = next((index for index, arg in enumerate(operands[:3]) if arg in _CARRYING), None)
    if verb is None:
        return None
    sources = operands[verb + 1 :] if command.name == "gh" else operands[verb + 1 : -1] * (":" in operands[-1])
    if command.name != "gh" or operands[0] == "gist":
        check_outbound(command, *(_upload(command, path) for path in sources if ":" not in path))
        for source in map(command.shell.resolve, sources):
            command.shell.operations.append(Operation(Impact.WRITE, "copy", Subject.FILE, operands[-1], source=source))
    return None


PROGRAMS: dict[str, Program] = {
    **named("curl wget http https xh fetch aria2c iwr irm invoke-webrequest invoke-restmethod", _http),
    **named("nc ncat netcat socat telnet", _socket),
    **named("mail mailx sendmail mutt ftp sftp", _mail),
    **named("dig nslookup host ping", _lookup),
    **named("aws gsutil rclone gh", _storage),
}
