"""A GGUF model in this process, through llama-cpp-python. Importing this needs no extra."""

from judge.backends.llama.loaded import release_unused
from judge.backends.llama.local_model import LocalModel

__all__ = ["LocalModel", "release_unused"]
