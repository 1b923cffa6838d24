"""Laya, Jev and other judges that answer typed questions at /v1/systemone."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from judge.backends import transport
from judge.backends.chat import VERDICTS, opinion_from_odds, share
from judge.backends.context import estimate_tokens
from judge.backends.provider import Brief, JudgeFailure, Opinion, TooLong
from judge.core.policy import LanguageModel

_QUESTION = "verdict"
# Put without negations, which these models are known to misread.
_CRITERIA = {"allow": "The step is fine.", "deny": "The step is wrong.", "review": "It is unclear."}
_ROUNDING = 0.05


@dataclass(frozen=True)
class SystemOneJudge:
    settings: LanguageModel
    identity = ""

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def wording(self, brief: Brief) -> str:
        return json.dumps(_question(brief), ensure_ascii=False)

    def ask(self, brief: Brief, context: str) -> Opinion:
        body = {"model": self.settings.model, "state": context, "questions": {_QUESTION: _question(brief)}}
        route = "/systemone" if urlsplit(self.settings.url or "").path.strip("/") else "/v1/systemone"
        reply = transport.post(self.settings, route, body, transport.new_deadline(self.settings)).json()
        usage = reply.get("usage")
        if isinstance(usage, dict) and (usage.get("truncated") or usage.get("state_tokens_dropped")):
            raise TooLong
        try:
            # Each server computes `confidence` in its own way, so only the probabilities are read.
            answer = reply["answers"][_QUESTION]
            chances = answer["probabilities"]
            odds = {verdict: share(chances.get(verdict, 0), f"probability of {verdict}") for verdict in VERDICTS}
        except (LookupError, TypeError, AttributeError):
            raise JudgeFailure("its answer has no probabilities for the question") from None
        total = sum(odds.values())
        if abs(total - 1) > _ROUNDING:
            raise JudgeFailure(f"its probabilities add up to {total:.2f}")
        if (choice := answer.get("choice")) in VERDICTS and odds[choice] < max(odds.values()) - _ROUNDING:
            raise JudgeFailure(f"its choice, {choice}, is not its likeliest option")
        shares = {verdict: chance / total for verdict, chance in odds.items()}
        return opinion_from_odds(shares, transport.tokens_in(reply), transport.model_in(reply))


def _question(brief: Brief) -> dict[str, Any]:
    """These models have little room and take no examples, so they get the rubric alone."""
    return {"type": "choice", "instructions": brief.rubric, "criteria": _CRITERIA}
