import pytest
from click.testing import CliRunner

from judge.site.cli import main
from tests.support.evals import Releases


@pytest.fixture
def releases(gate, monkeypatch):
    # So that one task grades a whole upload, however slow the machine.
    monkeypatch.setattr("evals.grading._SECONDS_A_TURN", float("inf"))
    return Releases(gate)


@pytest.fixture
def holdshort(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *handler: None)

    def run(*arguments, status=0, input=None):
        done = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run
