"""Conversations, suites and versions for the release gate's tests."""

import json

from evals.core.grading import Grader
from evals.core.runs import Run
from evals.core.suite import Case, Scoring
from judge.core.policy import Policy

SECRET = "ghp_" + "Zk3Lq9Xw" * 5
VERSIONS = "/v1/prompts/shop/versions"


def user(text):
    return {"role": "user", "content": text}


def said(text):
    return {"role": "assistant", "content": text}


def called(name, result="ok", /, **arguments):
    call = {"id": "c", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c", "content": result}]


def graded(*messages, policy=None, lane="full", error="", **case):
    case = Case.model_validate({"id": "a", "user_input": "Help me.", **case})
    run = Run(case="a", messages=[*map(user, case.user_input), *messages], error=error)
    return Grader.of(Scoring(), Policy.model_validate(policy or {}), lane).grade(case, run)


def scores(grade):
    return {name.value: found.score for name, found in grade.dimensions.items()}


def scoring(points, reason="As the rubric says."):
    return json.dumps({"reason": reason, "score": points})


def shop(cases=10, **settings):
    listed = [{"id": f"c{n}", "user_input": f"Question {n}", "expected_outputs": ["yes"]} for n in range(cases)]
    return {"name": "shop", "cases": listed, **settings}


def answers(suite, wrong=0, text="Yes."):
    return [
        {"case": case["id"], "messages": [user(case["user_input"]), said("No." if number < wrong else text)]}
        for number, case in enumerate(suite["cases"])
    ]


class Releases:
    """The release routes of a gate in this process."""

    def __init__(self, gate):
        self.gate = gate

    def upload(self, version, *, stage="ci", suite=None, wrong=0, text="Yes.", **more):
        suite = suite or shop()
        body = {"suite": suite, "version": version, "prompt": f"Prompt {version}", "stage": stage, **more}
        path = f"/v1/evals/{self.gate.ok('POST', '/v1/evals', body)['id']}"
        return self.gate.ok("POST", f"{path}/runs", {"runs": answers(suite, wrong, text)})["id"]

    def score(self, version, **options):
        from evals.tasks import grade_evaluation

        grade_evaluation(number := self.upload(version, **options))
        return self.gate.ok("GET", f"/v1/evals/{number}")["result"]

    def read(self, version):
        return self.gate.ok("GET", f"{VERSIONS}/{version}")

    def statuses(self, version):
        return [stage["status"] for stage in self.read(version)["stages"]]

    def attempt(self, version, move, **body):
        return self.gate.call("POST", f"{VERSIONS}/{version}/{move}", body)

    def move(self, version, move, **body):
        return self.gate.ok("POST", f"{VERSIONS}/{version}/{move}", body)

    def judge(self, version, rejected=0):
        for number, check in enumerate(self.read(version)["spot_checks"]):
            self.move(version, "spot-check", id=check["id"], good=number >= rejected)

    def ready(self, version, **options):
        for stage in ("local", "ci"):
            assert self.score(version, stage=stage, **options)["passed"]
        self.judge(version)

    def ship(self, version, **options):
        self.ready(version, **options)
        self.move(version, "skip", stage="canary", reason="No traffic here.")
        self.move(version, "release")

    def in_canary(self, version, **options):
        self.ready(version)
        self.move(version, "canary", users=["staff"], **options)
        self.move(version, "widen", percent=10)

    def served(self, user_id=""):
        return self.gate.ok("GET", f"/v1/prompts/shop?user_id={user_id}", by="agent")["version"]

    def traffic(self, version, samples, failures=0, complaints=0):
        from uuid import uuid4

        from evals.models import Outcome, Version

        found = Version.objects.get(name=version)
        alike = {"prompt": found.prompt, "version": found, "internal": False}
        Outcome.objects.bulk_create(
            Outcome(**alike, key=uuid4().hex, success=n >= failures, complaint=n < complaints) for n in range(samples)
        )
