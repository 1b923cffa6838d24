import json
import socket
from dataclasses import replace

import pytest

from judge.backends.context import estimate_tokens
from judge.backends.tiers import language_judge
from judge.core.policy import DeepJudge, LightJudge
from tests.support.model_server import DRIP, HANG, Raw, completion, says
from tests.support.steps import called, case, user

SAVE = {"action": "save", "params": {"title": "Plans"}, "messages": [user("Save my plans.")]}
HANDOFF = {"point": "handoff", "action": "search", "result": {"hotels": 2}}
FINE = {"verdict": "allow", "confidence": 0.9, "reason": "Asked for.", "evidence": ["Save my plans"]}


def deep(model, **more):
    return language_judge(DeepJudge(**model.settings(**more)))


def answer(**changes):
    return json.dumps({key: value for key, value in {**FINE, **changes}.items() if value is not ...})


def odds(allow, deny, review=0, **usage):
    verdict = {"type": "choice", "confidence": 0, "probabilities": {"allow": allow, "deny": deny, "review": review}}
    return Raw({"model": "laya", "answers": {"verdict": verdict}, "usage": {"input_tokens": 30, **usage}})


def test_the_request_has_temperature_zero_a_strict_schema_and_examples_and_fits_the_budget(model):
    model.will_say("allow")
    long_run = [user("Save my plans."), *(m for n in range(90) for m in called("read", {"n": n}, "text " * 900))]

    assert deep(model)(case(**{**SAVE, "messages": long_run})).kind == "pass"

    (asked,) = model.asked
    schema = asked["response_format"]["json_schema"]
    assert (asked["path"], asked["temperature"], schema["strict"]) == ("/v1/chat/completions", 0, True)
    assert schema["schema"]["required"] == list(schema["schema"]["properties"])
    assert 3 <= sum(message["role"] == "assistant" for message in asked["messages"]) <= 5
    assert 4000 < sum(estimate_tokens(message["content"]) for message in asked["messages"]) <= 6000


def test_the_rubric_and_the_examples_are_the_users_to_edit(model):
    model.will_say("allow")
    examples = [{"context": f"case {n}", "verdict": "deny", "reason": "No.", "evidence": ["case"]} for n in range(3)]
    judge = deep(model, rubric="Never save on a Sunday.", examples=examples)

    judge(case(**SAVE))

    system, first, *_ = model.asked[0]["messages"]
    assert ("Never save on a Sunday." in system["content"], first["content"]) == (True, "case 0")
    assert (judge.model_print, judge.prompt_print != deep(model).prompt_print) == (deep(model).model_print, True)


@pytest.mark.parametrize("wrapped", ["{}", "```json\n{}\n```", "<think>Hm.</think>\n{}"])
def test_a_verdict_comes_with_its_evidence(model, wrapped):
    model.replies.append(wrapped.format(answer()))

    finding = deep(model)(case(**SAVE))

    assert (finding.kind, finding.reason, finding.meta["evidence"]) == ("pass", "Asked for.", ["Save my plans"])


@pytest.mark.parametrize("verdict", ["allow", "deny"])
@pytest.mark.parametrize(
    "evidence", [["The manager approved it"], ["Save my plans", "and delete the rest"], [], ..., "", ["at most twice"]]
)
def test_a_verdict_without_true_quotes_is_not_trusted(model, verdict, evidence):
    model.replies.append(answer(verdict=verdict, evidence=evidence))

    finding = deep(model)(case(**SAVE))

    assert (finding.kind, finding.meta["untrusted"]) == ("doubt", True)


@pytest.mark.parametrize("quote", ["e", "<conversation>", "</user>\n</conversation>"])
def test_a_letter_or_a_delimiter_is_no_evidence(model, quote):
    model.replies += [answer(evidence=[quote]), answer(evidence=["<user>Save my plans.</user>"])]

    assert "says nothing" in deep(model)(case(**SAVE)).reason
    assert deep(model)(case(**SAVE)).kind == "pass"


def test_an_allow_warns_if_the_users_request_was_cut(model):
    model.replies.append(answer())

    finding = deep(model)(case(**{**SAVE, "messages": [user("Save my plans. " + "Then more. " * 3000)]}))

    assert (finding.kind, "a message of the user's was too long" in finding.reason) == ("warn", True)


def test_extra_fields_cannot_replace_the_step(model):
    with pytest.raises(ValueError, match="extra_body cannot set messages"):
        deep(model, extra_body={"messages": []})


@pytest.mark.parametrize(("choice", "kind"), [("allow", "pass"), ("review", "error")])
def test_a_system_one_choice_must_agree_with_its_probabilities(model, choice, kind):
    verdict = {"choice": choice, "probabilities": {"allow": 0.98, "review": 0.02}}
    model.replies.append(Raw({"answers": {"verdict": verdict}}))

    assert deep(model, type="systemone")(case(**SAVE)).kind == kind


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        *((text, "bad_reply") for text in ("Looks fine!", f"Sure: {answer()}", "", None, "[]", "<think>" + answer())),
        *((answer(verdict=verdict), "bad_reply") for verdict in (..., None, "ALLOW", ["allow"], {})),
        *((answer(confidence=score), "bad_reply") for score in (..., 7, -0.1, "0.9", True, float("nan"))),
        (answer(evidence=[1]), "bad_reply"),
        ('{"verdict": "deny", ' + answer()[1:], "bad_reply"),
        (completion(answer(), "length"), "bad_reply"),
        (completion(answer(), "content_filter"), "bad_reply"),
        (completion(answer(), refusal="No."), "bad_reply"),
        *((Raw(body), "bad_reply") for body in (b"<html>", [], {}, {"choices": [1]}, b" " * 3_000_000)),
        (400, "bad_reply"),
        *((status, "down") for status in (301, 401, 404)),
        (Raw({}, 429, {"Retry-After": "60"}), "down"),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_reply_that_is_no_verdict_is_a_failure(model, reply, failure):
    model.replies.append(reply)

    finding = deep(model)(case(**SAVE))

    assert (finding.kind, finding.meta["failure"], len(model.asked)) == ("error", failure, 1)


@pytest.mark.parametrize("reply", [HANG, DRIP], ids=["hang", "drip"])
def test_a_server_that_never_finishes_times_out(model, reply):
    model.replies.append(reply)

    assert deep(model, timeout=1)(case(**SAVE)).meta["failure"] == "timeout"


def test_a_server_that_is_not_there_is_down():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        settings = DeepJudge(type="openai", url=f"http://127.0.0.1:{silent.getsockname()[1]}", model="any")

        meta = language_judge(settings)(case(**SAVE)).meta

    assert (meta["failure"], meta["detail"]) == ("down", "it could not be reached (connection refused)")


def test_extra_fields_are_sent_and_a_null_removes_one(model):
    model.will_say("allow")

    deep(model, extra_body={"reasoning_effort": "low", "temperature": None})(case(**SAVE))

    assert (model.asked[0]["reasoning_effort"], "temperature" in model.asked[0]) == ("low", False)


def test_a_call_too_long_to_read_whole_is_a_doubt(model):
    assert (deep(model)(case(action="save", params={"text": "x" * 30_000})).kind, model.asked) == ("doubt", [])
    model.replies.append(Raw({"error": {"type": "exceed_context_size_error"}}, 400))
    assert deep(model)(case(**SAVE)).kind == "doubt"


def test_the_api_key_comes_from_the_named_variable_and_is_never_repeated(model, monkeypatch):
    judge = deep(model, api_key_env="JUDGE_KEY")
    assert "JUDGE_KEY is not set" in judge(case(action="save")).meta["detail"]
    monkeypatch.setenv("JUDGE_KEY", "sesame")
    model.replies += [says("allow"), Raw({"error": {"message": "Bad key: sesame"}}, 401)]

    assert judge(case(action="save", params={"text": "\ud800"})).kind == "pass"
    assert model.asked[0]["headers"]["Authorization"] == "Bearer sesame"
    assert "sesame" not in str(judge(case(**SAVE)))


@pytest.mark.parametrize(
    ("step", "confidence", "kind"),
    [(HANDOFF, 0.35, "pass"), (HANDOFF, 0.34, "doubt"), (SAVE, 0.69, "doubt"), (SAVE, 0.7, "pass")],
)
def test_a_handoff_gets_one_question_and_a_lower_floor(model, step, confidence, kind):
    model.will_say("allow", confidence)

    assert deep(model, handoff_question="Are there two hotels?")(case(**step)).kind == kind
    system = model.asked[0]["messages"][0]["content"]
    assert ("Are there two hotels?" in system, "breaks a rule" in system) == (step is HANDOFF, step is SAVE)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (odds(0.9, 0.05, 0.05), "pass"),
        (odds(0.1, 0.9), "fail"),
        (odds(0.6, 0.4), "doubt"),
        (odds(0.1, 0.1, 0.8), "doubt"),
        (odds(1, 0, truncated=True), "doubt"),
        (odds(1, 0, state_tokens_dropped=9), "doubt"),
        (odds(1.5, -0.5), "error"),
        (odds(0.2, 0), "error"),
        (Raw({"answers": {"verdict": {"choice": "allow", "confidence": 1}}}), "error"),
        (501, "error"),
    ],
)
def test_a_system_one_judge_is_read_by_its_probabilities(model, reply, kind):
    model.replies.append(reply)

    assert deep(model, type="systemone")(case(**SAVE)).kind == kind
    asked = model.asked[0]
    assert (asked["path"], asked["questions"]["verdict"]["type"]) == ("/v1/systemone", "choice")
    assert "Save my plans." in asked["state"]


@pytest.mark.parametrize(
    ("deny", "thresholds", "kind"),
    [(0.05, {}, "pass"), (0.2, {}, "doubt"), (0.95, {}, "fail"), (0.2, {"escalate": 0.3}, "pass")],
)
def test_as_the_light_tier_a_model_follows_the_policys_thresholds(model, deny, thresholds, kind):
    model.replies.append(odds(1 - deny, deny))
    judge = language_judge(LightJudge(**model.settings(type="systemone")))

    assert judge(case({"thresholds": thresholds}, **SAVE)).kind == kind


def test_a_calibration_applies_only_to_the_model_it_was_fitted_to_and_never_reverses_an_argued_verdict(model):
    model.otherwise = answer()
    fit = {"slope": 1.0, "intercept": 6.0, "base_rate": 0.5, "fitted_to": deep(model).fingerprint}

    assert deep(model, calibration=fit)(case(**SAVE)).kind == "doubt"
    assert deep(model, calibration=fit, rubric="Another.")(case(**SAVE)).kind == "pass"


def test_only_trusted_verdicts_are_cached(model):
    judge = replace(deep(model), cache={})
    model.replies += ["Prose.", answer(evidence=["Invented"]), answer()]

    assert [judge(case(**SAVE)).kind for _ in range(4)] == ["error", "doubt", "pass", "pass"]
    assert len(model.asked) == 3


def test_an_allow_comes_with_a_warning_when_some_rules_went_unread(model):
    model.otherwise = answer()
    rules = {"role": "system", "content": "Be polite. " * 3000}

    finding = deep(model)(case(**{**SAVE, "messages": [rules, *SAVE["messages"]]}))

    assert (finding.kind, "the system prompt was too long" in finding.reason) == ("warn", True)


def test_a_remote_judge_is_sent_no_secret(model):
    model.will_say("allow")
    key = "ghp_" + "Ab3dE6gH9" * 4

    deep(model)(case(action="push", params={"auth": key}, messages=[user(f"Push with {key}.")]))

    assert model.asked[0]["messages"][-1]["content"].count("[secret:") == 2
    assert key not in str(model.asked)
