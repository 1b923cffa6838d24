"""A conversation that is being read, one saved message at a time."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.transcripts import parts
from judge.core.parsing.transcripts.parts import Message

_ROLES = {
    **{role: role for role in ("system", "developer", "user", "assistant", "tool")},
    **{"function": "tool", "human": "user", "ai": "assistant", "model": "assistant"},
}
_LANGCHAIN_TYPES = ("system", "human", "ai", "tool")
# Coding agents file their own notes under the user's name.
_HOST_NOTES = (
    *("<system-reminder>", "<local-command-", "<bash-std", "<task-notification>", "[Request interrupted"),
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>", "<hook_prompt"),
    *("<turn_aborted>", "<subagent_notification>", "<ide_", "<user_shell_command>", "Stop hook feedback:"),
)


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in _plain(value) or parts.is_item(value))


@dataclass
class Transcript:
    line: int
    messages: list[Message] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    # The working directory, by the place of the message from which it holds.
    places: dict[int, str] = field(default_factory=dict)
    # How much of each kind was not understood.
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def called(self) -> set[str]:
        return {call["function"]["name"] for message in self.messages for call in message.get("tool_calls", ())}

    def add(self, saved: Any, where: str) -> None:
        saved = _plain(fields.expect(saved, where, dict))
        if "role" not in saved:
            if "type" not in saved:
                raise BadInput(f"{where}.role: required.")
            self.messages += self._of_parts([saved], "assistant", where)
            return
        role = _ROLES[fields.choice(saved["role"], f"{where}.role", _ROLES)]
        key = "parts" if saved.get("parts") else "content"
        if role == "tool" and not _holds_results(saved.get(key)):
            self.messages.append(parts.result({**saved, "id": None}))
            return
        content = fields.optional(saved, key, str, list, within=where) or []
        found = self._of_parts([content] if isinstance(content, str) else content, role, f"{where}.{key}")
        if key == "content":
            invocations = fields.optional(saved, "toolInvocations", list, within=where) or []
            found += self._of_parts([{"toolInvocation": each} for each in invocations], role, where)
        # LangChain lists a call that is among the content's blocks a second time.
        in_content = [message for message in found if message.get("tool_calls", [{}])[0].get("id")]
        self.messages += found + [call for call in _listed_calls(saved, where) if call not in in_content]

    def _of_parts(self, saved: list[Any], role: str, where: str) -> list[Message]:
        found = []
        for index, part in enumerate(saved):
            try:
                found += parts.messages_of(part, role, f"{where}[{index}]")
            except parts.UnknownPart as unknown:
                self.skipped[str(unknown)] += 1
        return [each for each in found if each["role"] != "user" or not _is_host_note(each["content"])]


def _is_host_note(text: str) -> bool:
    return text.lstrip().startswith(_HOST_NOTES)


def _holds_results(content: Any) -> bool:
    return isinstance(content, list) and any(map(parts.is_item, content))


def _plain(saved: Message) -> Message:
    """LangChain names the role as a type or a class, and may nest the rest."""
    if "lc" in saved and isinstance(saved.get("kwargs"), dict) and isinstance(saved.get("id"), list):
        class_name = "".join(map(str, saved["id"][-1:]))
        return {**saved["kwargs"], "role": class_name.partition("Message")[0].lower()}
    if "role" not in saved and saved.get("type") in _LANGCHAIN_TYPES and ("content" in saved or "data" in saved):
        return {**(saved["data"] if isinstance(saved.get("data"), dict) else saved), "role": saved["type"]}
    return saved


def _listed_calls(saved: Message, where: str) -> list[Message]:
    entries: list[Any] = []
    for source in (saved, fields.optional(saved, "additional_kwargs", dict, within=where) or {}):
        for key in ("tool_calls", "toolCalls", "invalid_tool_calls"):
            entries += fields.optional(source, key, list, within=where) or []
        if source.get("function_call"):
            entries.append(source["function_call"])
        if entries:
            break
    places = (f"{where}.tool_calls[{index}]" for index in range(len(entries)))
    return [parts.call(fields.expect(entry, place, dict), place) for entry, place in zip(entries, places, strict=True)]
