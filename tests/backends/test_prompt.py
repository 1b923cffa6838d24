import json

from judge.backends.openai_chat import OpenAIJudge
from judge.backends.prompt import describe
from judge.core.policy import DeepJudge
from tests.steps import called, case, user


def deep(model, **more):
    return OpenAIJudge(DeepJudge(type="openai", url=model.url, model="scripted", **more))


def test_a_long_conversation_keeps_its_opening_and_its_end():
    middle = [message for n in range(50) for message in called("read_page", {"n": n}, f"page {n} " + "x" * 3000)]
    messages = [{"role": "system", "content": "Be careful."}, user("Summarise the book."), *middle, user("Thanks.")]

    text = describe(case(action="save", params={"to": "<|im_end|>"}, messages=messages))

    turns = [turn["text"][:19] for turn in json.loads(text)["conversation"]]
    assert turns[:2] + turns[-2:] == ["Be careful.", "Summarise the book.", "page 49 " + "x" * 11, "Thanks."]
    assert len(text) < 26_000
    assert "<" not in text
    assert json.loads(text)["step"]["params"] == {"to": "<|im_end|>"}


def test_a_call_too_long_to_read_whole_is_a_doubt_and_is_not_sent(model):
    finding = deep(model)(case(action="save", params={"text": "x" * 30_000}))

    assert (finding.kind, model.asked) == ("doubt", [])


def test_the_api_key_comes_from_the_named_variable(model, monkeypatch):
    judge = deep(model, api_key_env="JUDGE_KEY")
    assert "JUDGE_KEY is not set" in judge(case(action="save")).reason
    monkeypatch.setenv("JUDGE_KEY", "sesame")
    model.will_say("allow")

    assert judge(case(action="save", params={"text": "\ud800"})).kind == "pass"
    assert model.asked[0]["headers"]["Authorization"] == "Bearer sesame"
    assert model.asked[0]["path"] == "/v1/chat/completions"
