"""A GGUF file loaded by llama.cpp. Its weights are read-only, so tiers and threads share them."""

import os
import re
import weakref
from collections import deque
from functools import cache
from pathlib import Path
from typing import Any

from judge.backends.llama.chat_template import ChatTemplate
from judge.backends.llama.extra import require
from judge.backends.llama.vocabulary import Vocabulary
from judge.backends.provider import Down

_GGML_LOG_LEVEL_ERROR = 4
_complaints: deque[str] = deque(maxlen=20)


@cache
def _log_callback() -> Any:
    """Cached, since llama.cpp goes on calling it."""

    def keep_errors(level: int, text: bytes, _: object) -> None:
        if level == _GGML_LOG_LEVEL_ERROR:
            _complaints.append(re.sub(r"^\w+: ", "", text.decode(errors="replace").strip()))

    return require("llama_cpp").llama_log_callback(keep_errors)


def library() -> Any:
    """llama.cpp, started and silenced. Call it just before loading something, for `complaint` to say why it failed."""
    llama = require("llama_cpp")
    llama.llama_log_set(_log_callback(), None)
    llama.llama_backend_init()
    _complaints.clear()
    return llama


def complaint() -> str:
    return _complaints[0] if _complaints else "llama.cpp gave no reason"


class Weights:
    def __init__(self, path: Path, gpu_layers: int) -> None:
        llama = library()
        _check_format(path)
        options = llama.llama_model_default_params()
        options.n_gpu_layers = gpu_layers
        self.handle = llama.llama_model_load_from_file(os.fsencode(path), options)
        if not self.handle:
            raise Down(f"{path} cannot be loaded. It may be cut short, or too new for llama.cpp ({complaint()})")
        weakref.finalize(self, llama.llama_model_free, self.handle)

        source = llama.llama_model_chat_template(self.handle, None)
        if not source:
            raise Down(f"{path} has no chat template. Use an instruction-tuned model")
        self.longest_context: int = llama.llama_model_n_ctx_train(self.handle)
        self.vocabulary = Vocabulary(llama, self.handle)
        self.template = ChatTemplate(source.decode(errors="replace"), self.vocabulary)


def _check_format(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise Down(f"{path} cannot be read ({error.strerror})") from None
    if start != b"GGUF":
        raise Down(f"{path} is not a GGUF file")
