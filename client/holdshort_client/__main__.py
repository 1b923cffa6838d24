"""The `holdshort-client` command. A hook runs before every tool call, so it is reached without importing argparse."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:2] in (["hook", "claude-code"], ["hook", "codex"]) and not {"install", "-h", "--help"} & {*arguments}:
        from holdshort_client.hooks.running import run_hook

        return run_hook(arguments[1], arguments[2:])
    from holdshort_client.cli import run_command

    return run_command(arguments)


if __name__ == "__main__":
    if not __package__:  # run as a file, the way an installed hook is
        sys.path.append(__file__[: -len("/holdshort_client/__main__.py")])
    sys.exit(main())
