import os
from functools import partial
from typing import BinaryIO

import click

from judge.core.vocabulary import Mode
from judge.site import environment
from judge.site.address import answers, checked_public_url, free_address, local_url
from judge.site.commands import options
from judge.site.startup import open_install
from judge.site.supervisor import Child, in_passing_process, stop_requested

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
    """Run the web server, and two workers, of which one is also the scheduler.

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
    stopping, children = stop_requested(), []
    try:
        # The web process loads meanwhile, and takes no request until this lock is free.
        with environment.exclusively("start"):
            children.append(web := Child("web", "--host", host, "--port", str(port), "--web-workers", str(web_workers)))
            prepare = partial(_prepare, mode, policy_text, url, demo=demo)
            # The demo's agent runs in this process, and needs Django anyway.
            banner = prepare() if demo else in_passing_process(prepare)
        while not stopping.wait(_TICK) and not answers(here, timeout=3, even_unhealthy=True):
            if not web.alive:
                raise click.ClickException("The web process could not start. Its error is above.")
        # Started second, so that they do not compete with the web process for the CPU while it loads.
        children += [Child("worker", "--queues", "live"), Child("worker", "--queues", "notices,batch", "--beat")]
        if not stopping.is_set():
            click.echo(banner)
            if demo:
                from judge.site.demo import start_demo

                start_demo(here, stopping)
        while not stopping.wait(10 * _TICK):
            for child in children:
                child.revive()
    finally:
        stopping.set()
        # The web process may finish its replies. The others hold nothing that the next start cannot send again.
        for child in children[:1]:
            child.stop()
        for child in children:
            child.kill()
    click.echo("Stopped.")


def _prepare(mode: str | None, policy_text: str | None, url: str, *, demo: bool) -> str:
    """Returns what to say once the server is ready."""
    open_install()
    from judge.gateway.config.configure import apply_start_options
    from judge.site import banner

    if demo:
        from judge.site.demo import DEMO_POLICY

        mode, policy_text = mode or Mode.ENFORCE, DEMO_POLICY if policy_text is None else policy_text
    apply_start_options(mode=Mode(mode) if mode else None, policy_text=policy_text, url=url)
    return banner.describe(url, demo=demo)


def _enter_demo() -> None:
    """The demo never touches a real install's data or servers."""
    os.environ[environment.DATA] = str(environment.data_path() / "demo")
    os.environ[environment.DEMO] = "1"
    for variable in (environment.DATABASE_URL, environment.REDIS_URL, environment.SECRET_KEY):
        os.environ.pop(variable, None)
