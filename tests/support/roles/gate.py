from tests.support.roles import PEOPLE

API = {
    ("POST", "/v1/review"): {"agent"},
    ("POST", "/v1/traces"): {"agent"},
    ("GET", "/v1/reviews"): PEOPLE,
    ("GET", "/v1/reviews/{id}"): {"agent", *PEOPLE},
    ("POST", "/v1/reviews/{id}/redeem"): {"agent"},
    ("POST", "/v1/reviews/{id}/withdraw"): {"agent"},
    ("POST", "/v1/review/ran"): {"agent"},
    ("POST", "/v1/reviews/{id}/decision"): {"reviewer"},
    ("POST", "/v1/reviews/{id}/label"): {"reviewer", "analyst"},
    ("GET", "/v1/misfires"): PEOPLE,
    ("GET", "/v1/misfires/{by}"): PEOPLE,
    ("GET", "/v1/audit"): {"ops"},
    ("GET", "/v1/mode"): {"ops"},
    ("PUT", "/v1/mode"): {"ops"},
    ("PUT", "/v1/emergency"): {"ops"},
}
PAGES = {}
