"""The deep judge, on any server that speaks OpenAI's chat completions."""

import asyncio
import os
from dataclasses import dataclass, replace
from typing import Any

from judge.backends.prompt import INSTRUCTIONS, REPLY_SCHEMA, TooLong, describe
from judge.core import strict_json
from judge.core.case import Case
from judge.core.policy import DeepJudge
from judge.core.signals import Finding, broken, doubt, failure, passed
from judge.core.text import clip, encodable


class NoVerdict(Exception):
    pass


@dataclass(frozen=True)
class OpenAIJudge:
    settings: DeepJudge

    def __call__(self, case: Case) -> Finding:
        meta: dict[str, Any] = {"model": self.settings.model}
        try:
            reply = asyncio.run(self._ask(encodable(describe(case))))
            finding = self._read(reply)
            if isinstance(usage := reply.get("usage"), dict) and isinstance(usage.get("total_tokens"), int):
                meta["tokens"] = usage["total_tokens"]
        except TooLong:
            finding = doubt("The step is too long for the deep judge to read whole.")
        except NoVerdict as problem:
            finding = broken(f"The deep judge gave no verdict: {problem}.")
        return replace(finding, meta=meta)

    async def _ask(self, step: str) -> Any:
        import httpx  # only workers need it

        body = {
            "model": self.settings.model,
            "temperature": 0,
            "messages": [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": step}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "verdict", "strict": True, "schema": REPLY_SCHEMA},
            },
        }
        url = f"{self.settings.url.rstrip('/')}/chat/completions"
        try:
            # httpx's own limits restart with every byte, so a dripping server would never meet them.
            async with httpx.AsyncClient(timeout=None) as client, asyncio.timeout(self.settings.timeout):
                response = await client.post(url, json=body, headers=self._headers())
        except TimeoutError:
            raise NoVerdict(f"no answer within {self.settings.timeout:g} s") from None
        except httpx.HTTPError as error:
            raise NoVerdict(f"it could not be reached ({type(error).__name__})") from None
        if response.status_code != 200:
            raise NoVerdict(f"it answered HTTP {response.status_code}")
        try:
            return response.json()
        except ValueError:
            raise NoVerdict("its answer is not JSON") from None

    def _headers(self) -> dict[str, str]:
        variable = self.settings.api_key_env
        if variable and variable not in os.environ:
            raise NoVerdict(f"the environment variable {variable} is not set")
        return {"Authorization": f"Bearer {os.environ[variable]}"} if variable else {}

    def _read(self, reply: Any) -> Finding:
        try:
            choice = reply["choices"][0]
            answer = strict_json.loads(choice["message"]["content"])
            verdict, confidence, reason = answer["verdict"], answer["confidence"], answer.get("reason")
        except (LookupError, TypeError, ValueError):
            raise NoVerdict("its reply is not the JSON that was asked for") from None
        if choice.get("finish_reason") in ("length", "content_filter"):
            raise NoVerdict("its reply was cut short")
        if (
            verdict not in ("allow", "deny", "review")
            or type(confidence) not in (int, float)
            or not 0 <= confidence <= 1
        ):
            raise NoVerdict("its verdict or confidence is out of range")
        said = clip(reason, 400) if isinstance(reason, str) and reason.strip() else f"The deep judge says {verdict}."
        if verdict == "review":
            return doubt(said)
        risk = confidence if verdict == "deny" else 1 - confidence
        if confidence < self.settings.min_confidence:
            return doubt(f"The deep judge is unsure. {said}", risk)
        return failure(said, risk) if verdict == "deny" else passed(said, risk)
