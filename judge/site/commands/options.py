"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.files import POLICY_BYTES, SCORER_BYTES, read_whole
from judge.site import environment

if TYPE_CHECKING:
    from judge.core.light import Scorer
    from judge.core.policy import Policy

host = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
port = click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), metavar="N")
public_url = click.option(
    "--public-url", envvar=environment.PUBLIC_URL, metavar="URL", help="Where people reach the console, behind a proxy."
)
web_workers = click.option("--web-workers", default=1, show_default=True, type=click.IntRange(1), metavar="N")


@contextmanager
def naming(file: BinaryIO) -> Iterator[None]:
    """Put the file's name before every line of an error about its content."""
    try:
        yield
    except BadInput as error:
        message = "\n".join(f"{file.name}: {line}" for line in str(error).splitlines())
        raise BadInput(message, code=error.code) from None
    except MemoryError:  # within the limits, JSON can still take thirty times its size
        raise BadInput(f"{file.name}: it needs more memory than there is. Split it.", code="too_large") from None


def accepted_policy_text(file: BinaryIO) -> str:
    from judge.core.policy.policy_file import accept_policy, policy_text

    with naming(file):
        text = policy_text(read_whole(file, POLICY_BYTES, "the policy"))
        accept_policy(text)
    return text


def policy_or_default(file: BinaryIO | None) -> "Policy":
    from judge.core.policy.policy_file import parse_policy

    text = accepted_policy_text(file) if file else ""
    if file and not text.strip():
        click.echo(f"{file.name} is empty, so the default policy applies.", err=True)
    return parse_policy(text)


def read_scorer(file: BinaryIO) -> "Scorer":
    from judge.core.light import Scorer
    from judge.core.parsing import strict_json
    from judge.core.parsing.text import decode

    with naming(file):
        return Scorer.from_json(strict_json.loads(decode(read_whole(file, SCORER_BYTES, "the scorer"))))
