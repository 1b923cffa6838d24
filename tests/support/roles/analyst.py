from tests.support.roles import PEOPLE

LABELLERS = {"reviewer", "analyst"}
TUNERS = {"analyst", "ops"}

API = {}
PAGES = {
    **{("GET", name): PEOPLE for name in ("cases", "misfires", "tuning", "scorers", "dashboard", "runs", "run")},
    ("GET", "plotly"): PEOPLE,
    ("POST", "label"): LABELLERS,
    ("GET", "label-queue"): LABELLERS,
    ("POST", "label-queue"): LABELLERS,
    ("POST", "draw-sample"): LABELLERS,
    ("POST", "apply-thresholds"): TUNERS,
    **{("GET", name): PEOPLE for name in ("fixes", "tools", "rules", "proposals")},
    **{("POST", name): TUNERS for name in ("submit-fix", "describe-tool", "new-rule")},
    ("GET", "new-rule"): TUNERS,
    **{("POST", name): {"ops"} for name in ("change-rule", "decide-proposal")},
    ("POST", "retrain"): TUNERS,
    ("POST", "activate-scorer"): TUNERS,
}
