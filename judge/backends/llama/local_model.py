"""A chat model that runs in this process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from judge.backends.llama import files, grammar, loaded
from judge.backends.llama.engine import Deadline, Engine
from judge.backends.llama.extra import require
from judge.backends.llama.labels import first_tokens, shares
from judge.backends.provider import Completion, Down, Message, Odds
from judge.core.policy.judges import LanguageModel


@dataclass(frozen=True)
class LocalModel:
    """Cheap to make: the model is loaded at first use, once for the whole process."""

    settings: LanguageModel

    @property
    def identity(self) -> str:
        try:
            return files.digest(files.find(self.settings.model))
        except (Down, OSError):
            return ""

    def load(self) -> None:
        self._start()

    def count_tokens(self, text: str) -> int:
        engine, _ = self._start()
        return len(engine.weights.vocabulary.tokens(text))

    def odds(self, messages: Sequence[Message], labels: Sequence[str]) -> Odds:
        engine, name = self._start()
        deadline = Deadline(self.settings.seconds)
        starts = first_tokens(engine.weights.vocabulary, labels)
        prompt = engine.weights.template.tokens(messages)
        return Odds(shares(engine.next_logits(prompt, deadline), starts), len(prompt), name)

    def complete(self, messages: Sequence[Message], schema: dict[str, Any], *, temperature: float = 0.0) -> Completion:
        engine, name = self._start()
        deadline = Deadline(self.settings.seconds)
        prompt = engine.weights.template.tokens(messages)
        reply = engine.reply(prompt, grammar.from_schema(schema), temperature, deadline)
        text = b"".join(map(engine.weights.vocabulary.piece, reply)).decode(errors="replace")
        return Completion(text, len(prompt) + len(reply), name)

    def _start(self) -> tuple[Engine, str]:
        require("llama_cpp")  # without it, advice to fetch a model would be premature
        file = files.find(self.settings.model)
        return loaded.engine(self.settings, file), file.path.name
