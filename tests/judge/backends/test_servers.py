"""Stand-ins that refuse what each real server refuses."""

import json
import threading

import pytest

from judge.backends.tiers import language_judge
from judge.core.policy import DeepJudge
from tests.support.model_server import DROP, Raw, completion
from tests.support.server import eventually
from tests.support.steps import case, user

SAVE = {"action": "save", "params": {"title": "Plans"}, "messages": [user("Save my plans.")]}
FINE = json.dumps({"verdict": "allow", "confidence": 0.9, "reason": "Asked for.", "evidence": ["Save my plans"]})


def judged(model, **more):
    return language_judge(DeepJudge(**model.settings(**more)))(case(**SAVE))


def refusal(message, status=400):
    return Raw({"error": {"message": message}}, status)


def claude(asked):
    form = asked.get("response_format", {})
    if "temperature" in asked:
        return refusal("`temperature` is deprecated for this model.")
    if "minimum" in json.dumps(form):
        return refusal("output_config.format.schema: For 'number' type, properties maximum, minimum are not supported")
    if form.get("type") == "json_object":
        return refusal("response_format.type: Input should be 'json_schema'")
    return FINE


def older_openai(asked):
    form = asked.get("response_format", {})
    if form.get("type") == "json_schema":
        return refusal("Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model.")
    return refusal("Unknown parameter: 'response_format.schema'.") if "schema" in form else FINE


def reasoning_openai(asked):
    if "max_tokens" in asked:
        return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "temperature" in asked:
        return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
    return completion("", "length") if asked["max_completion_tokens"] < 5000 else FINE


def llama_cpp(asked):
    if asked["response_format"]["type"] != "json_object":
        return refusal("response_format.type should be 'text' or 'json_object'", 422)
    return FINE if "schema" in asked["response_format"] else "Prose."


def without_formats(asked):
    return refusal("response_format is not supported") if "response_format" in asked else FINE


@pytest.mark.parametrize("server", [claude, older_openai, reasoning_openai, llama_cpp, without_formats])
def test_the_defaults_work_and_the_form_that_worked_is_remembered(model, server):
    model.otherwise = server

    assert judged(model).kind == "pass"
    model.asked.clear()
    assert (judged(model).kind, len(model.asked)) == ("pass", 1)


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
def test_the_users_own_cap_is_sent_under_the_name_that_the_server_takes(model, name):
    model.otherwise = reasoning_openai

    assert judged(model, extra_body={name: 6000}).kind == "pass"
    assert model.asked[-1]["max_completion_tokens"] == 6000
    assert judged(model, extra_body={name: 100}).meta["detail"] == "its reply was cut short"


@pytest.mark.parametrize("setback", [500, 503, 529, DROP, Raw({}, 429, {"retry-after-ms": "1"})])
def test_a_setback_is_tried_again_but_not_for_ever(model, setback):
    model.replies += [setback, FINE]
    assert judged(model).kind == "pass"

    model.otherwise = setback
    assert (judged(model).meta["failure"], len(model.asked)) == ("down", 5)


def test_a_prompt_that_claude_finds_too_long_is_a_doubt(model):
    model.otherwise = refusal("prompt is too long: 210000 tokens > 200000 maximum")

    assert judged(model).kind == "doubt"


def test_geminis_error_is_read(model):
    model.otherwise = Raw([{"error": {"code": 404, "message": "models/x is not found"}}], 404)

    assert judged(model).meta["detail"] == "it answered HTTP 404: models/x is not found"


def test_azure_gets_the_key_in_its_own_header(model, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "sesame")
    model.otherwise = FINE

    judged(model, api_key_env="JUDGE_KEY", url=model.url.replace("/v1", "/openai/deployments/d?api-version=1"))
    judged(model, api_key_env="JUDGE_KEY")

    assert [asked["headers"].get("api-key") for asked in model.asked] == ["sesame", None]


def test_a_model_that_is_still_loading_keeps_its_client(model):
    loaded = threading.Event()
    model.replies.append(lambda asked: loaded.wait() and FINE)

    assert judged(model, timeout=0.3).meta["failure"] == "timeout"
    loaded.set()

    assert eventually(lambda: model.client_stayed) == [True]
