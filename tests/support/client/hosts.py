"""Claude Code and Codex, as far as a hook can tell: a transcript that grows, and an event for each call."""

import json
import uuid


class Host:
    def __init__(self, folder):
        self.transcript, self.session = folder / "transcript.jsonl", str(uuid.uuid4())
        self.transcript.touch()

    def write(self, entry):
        with self.transcript.open("a") as file:
            print(json.dumps(entry), file=file)

    def event(self, tool, given):
        """The call is in the transcript by the time that the hook runs."""
        self.call_id = f"call_{uuid.uuid4().hex}"
        self.note_call(tool, given)
        return {
            "session_id": self.session,
            "transcript_path": str(self.transcript),
            "cwd": "/home/dev/project",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": given,
            "tool_use_id": self.call_id,
        }


class ClaudeCode(Host):
    name = "claude-code"

    def say(self, role, content):
        self.write({"type": role, "sessionId": self.session, "message": {"role": role, "content": content}})

    def note_call(self, tool, given):
        self.say("assistant", [{"type": "tool_use", "id": self.call_id, "name": tool, "input": given}])

    def note_result(self, text):
        self.say("user", [{"type": "tool_result", "tool_use_id": self.call_id, "content": text}])


class Codex(Host):
    name = "codex"

    def item(self, **payload):
        self.write({"type": "response_item", "payload": payload})

    def say(self, role, text):
        self.item(type="message", role=role, content=[{"type": "input_text", "text": text}])

    def note_call(self, tool, given):
        # The transcript has the model's own names for what the hook is told is Bash.
        if tool == "apply_patch":
            self.item(type="custom_tool_call", call_id=self.call_id, name=tool, input=given["command"])
        else:
            tool, given = ("exec_command", {"cmd": given["command"]}) if tool == "Bash" else (tool, given)
            self.item(type="function_call", call_id=self.call_id, name=tool, arguments=json.dumps(given))

    def note_result(self, text):
        self.item(type="function_call_output", call_id=self.call_id, output=text)
