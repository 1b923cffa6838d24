from tests.support.roles import PEOPLE

EVALUATORS, LABELLERS = {"analyst", "ops"}, {"reviewer", "analyst"}
VERSION = "/v1/prompts/{name}/versions/{version}"

API = {
    ("POST", "/v1/evals"): EVALUATORS,
    ("GET", "/v1/evals/{id}"): EVALUATORS,
    ("POST", "/v1/evals/{id}/runs"): EVALUATORS,
    ("GET", "/v1/captured-cases"): EVALUATORS,
    ("GET", "/v1/prompts/{name}"): {"agent", *PEOPLE},
    ("POST", "/v1/prompts/{name}/outcomes"): {"agent"},
    ("GET", VERSION): PEOPLE,
    ("POST", f"{VERSION}/spot-check"): LABELLERS,
    **{("POST", f"{VERSION}/{move}"): {"ops"} for move in ("skip", "canary", "widen", "release", "rollback")},
}
PAGES = {
    **{("GET", name): PEOPLE for name in ("evals", "evaluation", "suite", "captured-cases", "releases", "release")},
    ("POST", "capture-case"): LABELLERS,
    ("POST", "discard-case"): LABELLERS,
    ("GET", "spot-check"): LABELLERS,
    ("POST", "answer-spot-check"): LABELLERS,
    ("POST", "move-release"): {"ops"},
}
