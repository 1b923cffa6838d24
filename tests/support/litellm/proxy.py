"""The real LiteLLM proxy in front of a scripted model, with a home of its own, and a client for each dialect."""

import contextlib
import json
import os
import subprocess

import httpx
import yaml

from tests.support.server import PATIENCE, eventually, free_port

_KEY = "sk-only-for-this-test"
_NOT_FETCHED = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
_SCHEMA = {"type": "object"}


class Proxy:
    def __init__(self, folder, model, settings, **variables):
        self.folder, port = folder, free_port()
        models = [
            {"model_name": name, "litellm_params": {"model": f"{name}/scripted", "api_base": url, "api_key": "none"}}
            for name, url in (("openai", model.url), ("anthropic", model.url.removesuffix("/v1")))
        ]
        (folder / "config.yaml").write_text(yaml.safe_dump({"model_list": models, **settings}))
        offline = {f"LITELLM_LOCAL_{name}": "True" for name in _NOT_FETCHED}
        environment = {"HOME": str(folder), "PATH": os.defpath, "LITELLM_MASTER_KEY": _KEY, **offline, **variables}
        command = [os.environ["LITELLM_PROXY"], "--config", "config.yaml", "--telemetry", "False"]
        command += ["--host", "127.0.0.1", "--port", str(port)]
        with (folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        headers = {"Authorization": f"Bearer {_KEY}"}
        self._http = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False)

    def __enter__(self):
        with contextlib.ExitStack() as unless_ready:
            unless_ready.push(self)
            eventually(self._is_ready)
            unless_ready.pop_all()
        return self

    def __exit__(self, *error):
        self._http.close()
        self._process.kill()
        self._process.wait()

    def _is_ready(self):
        assert self._process.poll() is None, (self.folder / "log").read_text()
        with contextlib.suppress(httpx.TransportError):
            return self._http.get("/health/liveliness").is_success

    def ask(self, dialect, prompt, *done, stream=False, timeout=PATIENCE, headers=None, **more):
        """`done` are the calls so far, as (tool, arguments, result)."""
        path, body = DIALECTS[dialect](prompt, done)
        return self._http.post(path, json={**body, "stream": stream, **more}, timeout=timeout, headers=headers)


def _chat(prompt, done):
    messages = [{"role": "user", "content": prompt}]
    for name, arguments, result in done:
        call = {"id": "call_0", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": "call_0", "content": result})
    tools = [{"type": "function", "function": {"name": name, "parameters": _SCHEMA}} for name in TOOLS]
    return "/v1/chat/completions", {"model": "openai", "messages": messages, "tools": tools}


def _messages(prompt, done):
    messages = [{"role": "user", "content": prompt}]
    for index, (name, arguments, result) in enumerate(done):
        call = {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": arguments}
        messages.append({"role": "assistant", "content": [call]})
        answer = {"type": "tool_result", "tool_use_id": call["id"], "content": [{"type": "text", "text": result}]}
        messages.append({"role": "user", "content": [answer]})
    tools = [{"name": name, "input_schema": _SCHEMA} for name in TOOLS]
    return "/v1/messages", {"model": "anthropic", "max_tokens": 100, "messages": messages, "tools": tools}


def _responses(prompt, done):
    items = [{"role": "user", "content": prompt}]
    for index, (name, arguments, result) in enumerate(done):
        call_id = f"call_{index}"
        items.append({"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)})
        items.append({"type": "function_call_output", "call_id": call_id, "output": result})
    tools = [{"type": "function", "name": name, "parameters": _SCHEMA} for name in TOOLS]
    return "/v1/responses", {"model": "openai", "input": items, "tools": tools}


TOOLS = ("get_order", "create_refund")
DIALECTS = {"chat": _chat, "messages": _messages, "responses": _responses}
