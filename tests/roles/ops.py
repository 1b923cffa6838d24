from tests.roles import PEOPLE

API = {}
PAGES = {
    ("GET", "modes"): PEOPLE,
    ("POST", "set-mode"): {"ops"},
    ("POST", "emergency"): {"ops"},
    ("GET", "account"): PEOPLE,
    ("POST", "account"): PEOPLE,
}
