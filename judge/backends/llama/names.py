"""What a policy's `model` means: a file, or a model on Hugging Face."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from judge.backends.provider import Down

RECOMMENDED = "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M"

_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?::(?P<quant>[\w.-]+)|/(?P<file>.+\.gguf))?", re.A | re.I)
_PART = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)", re.I)


@dataclass(frozen=True)
class HubName:
    repo: str
    quant: str | None = None
    file: str | None = None

    def __str__(self) -> str:
        return self.repo + (f":{self.quant}" if self.quant else f"/{self.file}" if self.file else "")

    def matches(self, files: Iterable[str]) -> list[str]:
        """The first file of each model that this name could mean."""
        models = sorted({parts(file)[0] for file in files if _is_model(file)})
        if self.file:
            return [model for model in models if model == parts(self.file)[0]]
        if self.quant:
            ending = re.compile(rf"(^|[-._/]){re.escape(self.quant)}\.gguf$", re.I)
            return [model for model in models if ending.search(_PART.sub("", model))]
        return models


def parse(model: str | None) -> Path | HubName:
    model = model or RECOMMENDED
    named = _HUB_NAME.fullmatch(model)
    if model.lower().endswith(".gguf"):
        path = Path(os.path.expanduser(model)).absolute()  # noqa: PTH111 (Path's raises on an unknown user)
        # `a/b/c.gguf` can be either.
        if not named or not named["file"] or os.path.isfile(path):  # noqa: PTH113 (Path's raises on a bad name)
            return path
    if not named:
        raise Down(f"{model} is not a .gguf file, nor a name such as OWNER/REPO, OWNER/REPO:QUANT or OWNER/REPO/FILE")
    return HubName(**named.groupdict())


def parts(file: str) -> list[str]:
    """Every file of the model that this one belongs to. Large models are split."""
    split = _PART.search(file)
    if not split or not int(split[1]):
        return [file]
    return [_PART.sub(f"-{number:05}-of-{split[1]}", file) for number in range(1, int(split[1]) + 1)]


def _is_model(file: str) -> bool:
    # Repositories keep image encoders and quantization data in the same format.
    return file.lower().endswith(".gguf") and not re.search(r"mmproj|(^|/)imatrix[^/]*$", file, re.I)
