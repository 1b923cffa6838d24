import os
import urllib.request
from typing import BinaryIO

import click

from judge.core.vocabulary import Mode
from judge.site import environment
from judge.site.address import checked_public_url, free_address, local_url
from judge.site.commands import options
from judge.site.startup import open_install
from judge.site.supervisor import Child, stop_requested

_TICK = 0.05


@click.command()
@options.host
@options.port
@options.public_url
@click.option("--mode", type=click.Choice([mode.value for mode in Mode]), help="The mode for everything.")
@click.option("--policy", "policy_file", type=click.File("rb"), metavar="FILE", help="A policy in YAML.")
@options.web_workers
@click.option("--demo", is_flag=True, help="Run a scripted support agent, in a data directory of its own.")
def serve(
    host: str,
    port: int,
    public_url: str | None,
    mode: str | None,
    policy_file: BinaryIO | None,
    web_workers: int,
    demo: bool,
) -> None:
    """Run the web server, a worker and the scheduler.

    --mode and --policy apply only when they differ from the last start's, so a restart never undoes a change made
    in the console.
    """
    policy_text = options.accepted_policy_text(policy_file) if policy_file else None
    host, port = free_address(host, port)
    url = here = local_url(host, port)
    if public_url:
        url = os.environ[environment.PUBLIC_URL] = checked_public_url(public_url)
    if demo:
        _enter_demo()
    open_install()
    from judge.gateway.configure import apply_start_options
    from judge.site import banner
    from judge.site.demo import DEMO_POLICY, start_demo

    if demo:
        mode, policy_text = mode or Mode.ENFORCE, DEMO_POLICY if policy_text is None else policy_text
    apply_start_options(mode=Mode(mode) if mode else None, policy_text=policy_text, url=url)

    stopping = stop_requested()
    web = Child("web", "--host", host, "--port", str(port), "--web-workers", str(web_workers))
    children = [web]
    try:
        while not stopping.wait(_TICK) and not _answers(here):
            if not web.alive:
                raise click.ClickException("The web process could not start. Its error is above.")
        # Started second, so that they do not compete with the web process for the CPU while it loads.
        children += [Child("worker"), Child("beat")]
        if not stopping.is_set():
            click.echo(banner.describe(url, demo=demo))
            if demo:
                start_demo(here, stopping)
        while not stopping.wait(10 * _TICK):
            for child in children:
                child.revive()
    finally:
        stopping.set()
        # The web process may finish its replies. The others hold nothing that the next start cannot send again.
        web.stop()
        for child in children:
            child.kill()
    click.echo("Stopped.")


def _enter_demo() -> None:
    """The demo never touches a real install's data or servers."""
    os.environ[environment.DATA] = str(environment.data_path() / "demo")
    os.environ[environment.DEMO] = "1"
    for variable in (environment.DATABASE_URL, environment.REDIS_URL, environment.SECRET_KEY):
        os.environ.pop(variable, None)


def _answers(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"{url}/healthz", timeout=1):
            return True
    except OSError:
        return False
