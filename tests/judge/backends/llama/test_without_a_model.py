import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from judge.backends.llama import LocalModel, names
from judge.backends.llama.names import HubName
from judge.backends.provider import Down
from judge.core.policy import DeepJudge
from judge.site.cli import main


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    for module in ("llama_cpp", "huggingface_hub", "huggingface_hub.constants"):
        monkeypatch.setitem(sys.modules, module, None)
    model = LocalModel(DeepJudge(type="llama"))

    with pytest.raises(Down, match=r'pip install "\.\[local\]"'):
        model.count_tokens("text")
    assert model.identity == ""
    for command in ("pull", "list"):
        done = CliRunner().invoke(main, ["model", command])
        assert (done.exit_code, 'pip install ".[local]"' in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("acme/judge", HubName("acme/judge")),
        ("acme/judge-1.5:Q4_K_M", HubName("acme/judge-1.5", quant="Q4_K_M")),
        ("acme/judge/big/one.gguf", HubName("acme/judge", file="big/one.gguf")),
        ("/srv/models/big/one.gguf", Path("/srv/models/big/one.gguf")),
        ("models/one.gguf", Path("models/one.gguf").absolute()),
        ("~/models/big/one.GGUF", Path.home() / "models/big/one.GGUF"),
    ],
)
def test_a_model_is_a_file_or_a_name(written, meant):
    assert names.parse(written) == meant


def test_a_file_that_exists_wins_over_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "acme/judge/one.gguf"
    file.parent.mkdir(parents=True)
    file.touch()

    assert names.parse("acme/judge/one.gguf") == file


def test_the_identity_follows_the_content_and_not_the_place(tmp_path):
    def identity(name):
        return LocalModel(DeepJudge(type="llama", model=str(tmp_path / name))).identity

    (tmp_path / "one.gguf").write_bytes(b"GGUF 1")
    shutil.copy(tmp_path / "one.gguf", tmp_path / "copy.gguf")
    assert identity("one.gguf") == identity("copy.gguf") != ""

    (tmp_path / "new").write_bytes(b"GGUF 2")
    (tmp_path / "new").replace(tmp_path / "one.gguf")
    assert identity("one.gguf") not in (identity("copy.gguf"), "")
    assert identity("missing.gguf") == identity("nul\0.gguf") == ""
