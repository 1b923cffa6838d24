"""What scripts/prepare-local provides. A test that asks for it is skipped until that has run."""

import importlib.util
import os
from pathlib import Path

import pytest

MODELS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "holdshort-tests/models"


def installed(module):
    if importlib.util.find_spec(module) is None:
        pytest.skip(f"{module} is not installed; scripts/prepare-local installs it")


def prepared(name="SmolLM2-135M-Instruct-Q8_0.gguf"):
    installed("llama_cpp")
    if not (MODELS / name).exists():
        pytest.skip("there is no test model; scripts/prepare-local makes it")
    return MODELS / name
