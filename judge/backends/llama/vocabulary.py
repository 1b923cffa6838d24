"""Text to tokens and back. Text never becomes a token that has a meaning of its own to the model."""

import ctypes
import re
from itertools import pairwise
from typing import Any

# Some tokenizers take quadratic time, or overflow the stack, on one very long word.
_LONG_RUN = re.compile(r"\S{400}|\s{400}")


class Vocabulary:
    def __init__(self, llama: Any, model: Any) -> None:
        self._llama = llama
        self.handle = llama.llama_model_get_vocab(model)
        self.size: int = llama.llama_vocab_n_tokens(self.handle)
        self.bos: int = llama.llama_vocab_bos(self.handle)
        self.eos: int = llama.llama_vocab_eos(self.handle)
        self.wants_bos: bool = llama.llama_vocab_get_add_bos(self.handle)
        # Control tokens, and user-defined ones such as <think>, which llama.cpp matches even with special=False.
        self.markers: dict[int, str] = {}
        for token in range(self.size):
            kind = llama.llama_vocab_get_attr(self.handle, token)
            if kind & (llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_USER_DEFINED):
                text = self.text(token)
                if text.strip() and (len(text) > 1 or kind & llama.LLAMA_TOKEN_ATTR_CONTROL):
                    self.markers[token] = text

    def tokens(self, text: str) -> list[int]:
        cuts = [0, *(run.end() for run in _LONG_RUN.finditer(text)), len(text)]
        found: list[int] = []
        for start, end in pairwise(cuts):
            for token in self._tokenize(text[start:end]):
                found += self._spelled_out(self.markers[token]) if token in self.markers else (token,)
        return found

    def piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(256)
        while (length := self._llama.llama_token_to_piece(self.handle, token, buffer, len(buffer), 0, True)) < 0:
            buffer = ctypes.create_string_buffer(-length)
        return buffer.raw[:length]

    def text(self, token: int) -> str:
        """Empty for -1, which stands for a token that the model lacks."""
        return self.piece(token).decode(errors="replace") if token >= 0 else ""

    def ends_reply(self, token: int) -> bool:
        return bool(self._llama.llama_vocab_is_eog(self.handle, token))

    def absorbs_space_after(self, token: int) -> bool:
        return bool(self._llama.llama_vocab_get_attr(self.handle, token) & self._llama.LLAMA_TOKEN_ATTR_RSTRIP)

    def _spelled_out(self, marker: str) -> list[int]:
        halves = (marker[:1], marker[1:]) if len(marker) > 1 else ("\ufffd",)
        return [token for half in halves for token in self.tokens(half)]

    def _tokenize(self, text: str) -> list[int]:
        data = text.encode(errors="replace")
        room = (ctypes.c_int32 * (len(data) + 8))()
        while (count := self._llama.llama_tokenize(self.handle, data, len(data), room, len(room), False, False)) < 0:
            room = (ctypes.c_int32 * -count)()
        return list(room[:count])
