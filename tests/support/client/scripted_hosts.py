"""The real Claude Code and Codex, each with a home of its own and a model that follows a script."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.client.parts import CLIENT
from tests.support.server import PATIENCE


class Model(ThreadingHTTPServer):
    """`scripts` maps a prompt to the calls that the model makes for it, one a turn, as (tool, arguments)."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.server.requests.append(request)
            if "count_tokens" in self.path:
                return self.answer("application/json", '{"input_tokens": 1}')
            speak = anthropic_events if "/messages" in self.path else responses_events
            events = speak(self.server.next_call(request))
            stream = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
            return self.answer("text/event-stream", stream)

        def answer(self, kind, text):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *arguments):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url, self.scripts, self.requests = f"http://127.0.0.1:{self.server_port}", {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        turns = request.get("messages") or request["input"]
        said = json.dumps([turn for turn in turns if turn.get("role") in ("user", None) and "name" not in turn])
        # A subagent's prompt is listed last, since it may also see its parent's.
        prompt = next((prompt for prompt in reversed(self.scripts) if json.dumps(prompt)[1:-1] in said), None)
        script = self.scripts.get(prompt) if request.get("tools") else None
        call = script.pop(0) if script else None
        return call(request) if callable(call) else call


def anthropic_events(call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "m", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        namespace, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": uuid.uuid4().hex, "name": name, "arguments": json.dumps(call[1])}
        item |= {"namespace": namespace} if namespace else {}
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


class Host:
    def __init__(self, folder, model):
        assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
        self.model, self.home, self.work = model, folder / "home", folder / "work"
        self.home.mkdir()
        subprocess.run(["git", "init", "--quiet", self.work], check=True)
        path = [os.environ["CODING_AGENTS"], str(Path(shutil.which("node")).parent), "/usr/bin", "/bin"]
        self.environment = {"HOME": str(self.home), "PATH": os.pathsep.join(path)}

    def install(self, url, key, *flags):
        (self.home / "key").write_text(key)
        command = ["-m", "holdshort_client", "install", self.name, "--url", url, "--key-file", self.home / "key"]
        variables = {**self.environment, "PYTHONPATH": str(CLIENT)}
        subprocess.run([sys.executable, *command, *flags], env=variables, check=True, capture_output=True)
        return self

    def made(self, name):
        return (self.work / name).exists()


class ClaudeCode(Host):
    name = "claude-code"

    def shell(self, command):
        return "Bash", {"command": command}

    def run(self, prompt, calls, *flags, answer=lambda request: {"behavior": "deny", "message": "No."}):
        """`answer` is the person at the keyboard. Returns what they were asked."""
        self.model.scripts = {prompt: list(calls), **self.model.scripts}
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        asking = ["--permission-mode", "manual", "--permission-prompt-tool", "stdio", "--allowedTools", "Bash"]
        variables = {
            **self.environment,
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        }
        command = ["timeout", str(PATIENCE), "claude", "-p", *streams, *asking, *flags]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        asked = []
        with subprocess.Popen(command, env=variables, cwd=self.work, **pipes) as process:
            print(json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}), file=process.stdin)
            for event in map(json.loads, process.stdout):
                if event["type"] == "control_request":
                    asked.append(event["request"])
                    reply = {"subtype": "success", "request_id": event["request_id"], "response": answer(asked[-1])}
                    print(json.dumps({"type": "control_response", "response": reply}), file=process.stdin)
                elif event["type"] == "result":
                    process.stdin.close()
        assert process.returncode == 0
        return asked


class Codex(Host):
    name = "codex"

    def shell(self, command):
        return "exec_command", {"cmd": command}

    def run(self, prompt, calls, *flags):
        self.model.scripts = {prompt: list(calls), **self.model.scripts}
        (self.home / ".codex/config.toml").write_text(
            'model = "scripted"\nmodel_provider = "scripted"\n[model_providers.scripted]\nname = "scripted"\n'
            f'base_url = "{self.model.url}/v1"\nenv_key = "MODEL_KEY"\nwire_api = "responses"\n'
        )
        command = ["codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", *flags, prompt]
        options = {"env": {**self.environment, "MODEL_KEY": "dummy"}, "cwd": self.work, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
        assert done.returncode == 0, done.stderr
        return done.stderr
