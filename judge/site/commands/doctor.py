import click

from judge.site.startup import start_django

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@click.option(
    "--wait", default=8.0, show_default=True, type=click.FloatRange(0), metavar="SECONDS", help="For workers."
)
def doctor(wait: float) -> None:
    """Check the database, broker, workers and judges, and say what to fix.

    Run it with the same environment as the workers. Exits with 1 if anything fails.
    """
    start_django()
    from judge.site.doctor import run_checks

    failed = False
    for check in run_checks(wait):
        click.echo(f"{click.style(check.level.ljust(4), fg=_COLOURS[check.level])}  {check.subject:<12} {check.found}")
        if check.fix:
            click.echo(f"{'':<19}{check.fix}")
        failed = failed or check.level == "fail"
    raise SystemExit(failed)
