"""Messages to tokens, by the model's own template.

The template is rendered around placeholders. So reviewed text can neither steer it nor be taken for part of it.
"""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NoReturn

from judge.backends.llama.extra import require
from judge.backends.llama.vocabulary import Vocabulary
from judge.backends.provider import Down, Message

_PLACEHOLDER = re.compile(r"HOLDSHORT(\d+)MESSAGE")
# Each family has its own switch.
_NO_THINKING = {"enable_thinking": False, "thinking": False, "thinking_budget": 0, "reasoning_effort": "low"}


class ChatTemplate:
    def __init__(self, source: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._markers = {text: token for token, text in vocabulary.markers.items()}
        longest_first = sorted(self._markers, key=len, reverse=True)
        self._marker = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        self._frames: dict[tuple[str, ...], list[str]] = {}
        self._template = _compile(source)
        self._frame(("system", "user"))  # a template that cannot work should fail the load

    def tokens(self, messages: Sequence[Message]) -> list[int]:
        """The prompt, up to where the answer starts."""
        vocabulary = self._vocabulary
        found: list[int] = []
        for index, part in enumerate(self._frame(tuple(message["role"] for message in messages))):
            if index % 2:
                found.append(self._markers[part])
                continue
            text = _PLACEHOLDER.sub(lambda place: messages[int(place[1])]["content"], part)
            found += vocabulary.tokens(text.lstrip() if found and vocabulary.absorbs_space_after(found[-1]) else text)
        return [vocabulary.bos, *found] if vocabulary.wants_bos and found[:1] != [vocabulary.bos] else found

    def _frame(self, roles: tuple[str, ...]) -> list[str]:
        """Text and markers by turns."""
        if roles not in self._frames:
            self._frames[roles] = self._marker.split(self._prompt(roles))
        return self._frames[roles]

    def _prompt(self, roles: tuple[str, ...]) -> str:
        turns = [{"role": role, "content": _placeholder(index)} for index, role in enumerate(roles)]
        attempts = [turns]
        if roles[:2] == ("system", "user"):
            # Some templates refuse a system message, and some drop it without a word.
            attempts.append([{"role": "user", "content": f"{_placeholder(0)}\n\n{_placeholder(1)}"}, *turns[2:]])
        for attempt in attempts:
            prompt, problem = self._render(attempt, add_generation_prompt=True)
            if set(map(int, _PLACEHOLDER.findall(prompt))) == set(range(len(roles))):
                return prompt + self._up_to_the_answer(attempt, prompt, _placeholder(len(roles)))
        raise Down(f"the model's chat template cannot be used ({problem or 'it leaves out a message'})")

    def _up_to_the_answer(self, turns: list[dict[str, str]], prompt: str, answer: str) -> str:
        """What gets a model that has no switch past its thinking."""
        if opened := re.search(r"<((?:\w+:)?think)>(\s*)$", prompt):
            return f"{opened[2]}</{opened[1]}>{opened[2] * 2}"
        # Some models answer in a channel, which the template names only in a finished reply.
        finished, _ = self._render([*turns, {"role": "assistant", "content": answer}], add_generation_prompt=False)
        opening, found, _ = finished.removeprefix(prompt).partition(answer)
        if found and finished.startswith(prompt) and opening.strip() and "<think>" not in opening:
            return opening
        return ""

    def _render(self, turns: list[dict[str, str]], *, add_generation_prompt: bool) -> tuple[str, str]:
        """The text, or else the problem."""
        try:
            return self._template.render(
                messages=turns,
                add_generation_prompt=add_generation_prompt,
                bos_token=self._vocabulary.text(self._vocabulary.bos),
                eos_token=self._vocabulary.text(self._vocabulary.eos),
                **_NO_THINKING,
            ), ""
        except Exception as error:  # A template is a program, and may raise anything.
            return "", str(error)


def _placeholder(index: int) -> str:
    return f"HOLDSHORT{index}MESSAGE"


def _compile(source: str) -> Any:
    """With what Hugging Face's transformers offers a template, for which they are written."""

    def refuse(message: str) -> NoReturn:
        raise ValueError(message)

    sandbox = require("jinja2.sandbox").ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.globals.update(raise_exception=refuse, strftime_now=lambda form: datetime.now().strftime(form))
    sandbox.filters["tojson"] = lambda value, **options: json.dumps(value, **{"ensure_ascii": False, **options})
    # `generation` blocks only mark text for training. A `with` block does nothing, and trims space alike.
    source = re.sub(r"(\{%-?\s*(?:end)?)generation(?=\s*-?%\})", r"\1with", source)
    try:
        return sandbox.from_string(source)
    except require("jinja2").TemplateError as error:
        raise Down(f"the model's chat template cannot be read ({error})") from None
