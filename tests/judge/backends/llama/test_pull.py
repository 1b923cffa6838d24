import os
import subprocess
import sys

import pytest

from judge.backends.llama import LocalModel, files
from judge.backends.provider import Down
from judge.core.policy import DeepJudge
from judge.core.policy.policy_file import accept_policy
from tests.support.local_model import installed
from tests.support.model_hub import Hub

SPLIT = ["big/judge-F16-00001-of-00002.gguf", "big/judge-F16-00002-of-00002.gguf"]
FILES = ["README.md", "judge-Q4_K_M.gguf", "judge-Q8_0.gguf", "judge-UD-Q8_0.gguf", "mmproj-F16.gguf", *SPLIT]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    installed("huggingface_hub")
    server = Hub()
    server.files = {name: f"GGUF {name}".encode() for name in FILES}
    for variable in [name for name in os.environ if name.startswith("HF_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    yield server
    server.close()


def holdshort_model(*arguments, status=0):
    command = [sys.executable, "-m", "judge.site.cli", "model", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def test_a_pulled_model_is_found_by_the_printed_policy_without_the_network(hub, monkeypatch):
    monkeypatch.setenv("TQDM_POSITION", "-1")  # shows the progress bar as on a terminal
    done = holdshort_model("pull", "acme/judge:q4_k_m")
    hub.requests.clear()

    for name in (accept_policy(done.stdout).judges.deep.model, "acme/judge:Q4_K_M", "acme/judge"):
        assert files.find(name).path.read_bytes() == b"GGUF judge-Q4_K_M.gguf"
    assert "100%" in done.stderr
    assert holdshort_model("list").stdout.split()[2:] == ["acme/judge/judge-Q4_K_M.gguf"]
    assert hub.requests == []


def test_a_split_model_is_pulled_whole_and_only_what_is_missing_again(hub):
    holdshort_model("pull", "acme/judge:F16")
    files.find("acme/judge:F16").parts[1].resolve().unlink()

    with pytest.raises(Down, match="holdshort model pull acme/judge:F16"):
        files.find("acme/judge:F16")
    holdshort_model("pull", f"acme/judge/{SPLIT[1]}")

    assert hub.downloads == [*SPLIT, SPLIT[1]]
    assert files.find("acme/judge:F16").path.name == "judge-F16-00001-of-00002.gguf"


def test_a_new_revision_changes_the_identity_and_hides_no_other_model(hub):
    model = LocalModel(DeepJudge(type="llama", model="acme/judge:Q4_K_M"))
    holdshort_model("pull", "acme/judge:Q4_K_M")
    holdshort_model("pull", "acme/judge:F16")
    before = model.identity
    hub.revision, hub.files["judge-Q4_K_M.gguf"] = "b" * 40, b"GGUF improved"

    holdshort_model("pull", "acme/judge:Q4_K_M")

    assert "" != before != model.identity != ""
    assert len(files.find("acme/judge:F16").parts) == 2
    with pytest.raises(Down, match="could mean"):
        files.find("acme/judge")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("acme/judge", "several files. Choose one of:\n  acme/judge/big/judge-F16-00001-of-00002.gguf\n"),
        ("acme/judge:Q8_0", "one of:\n  acme/judge/judge-Q8_0.gguf\n  acme/judge/judge-UD-Q8_0.gguf\n"),
        ("acme/judge:Q4", "matches no file"),
        ("acme/other", "has no repository acme/other"),
        ("judge", "OWNER/REPO"),
        ("./judge.gguf", "names a file on this machine"),
    ],
)
def test_a_name_that_is_not_one_model_is_refused(hub, name, said):
    assert said in holdshort_model("pull", name, status=2).stderr
    assert hub.downloads == []


def test_other_obstacles_are_named(hub):
    hub.gated = True
    assert "HF_TOKEN" in holdshort_model("pull", "acme/judge:F16", status=2).stderr
    hub.files = {"model.safetensors": b"weights"}
    assert "has no GGUF model" in holdshort_model("pull", "acme/judge", status=2).stderr
    hub.close()
    assert "Check the network" in holdshort_model("pull", status=2).stderr


def test_a_judge_never_downloads(hub):
    installed("llama_cpp")

    with pytest.raises(Down, match=r"Run: holdshort model pull unsloth/Qwen3"):
        LocalModel(DeepJudge(type="llama")).load()
    assert hub.requests == []
