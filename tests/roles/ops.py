from tests.roles import PEOPLE

API = {}
PAGES = {
    ("GET", "modes"): PEOPLE,
    ("POST", "set-mode"): {"ops"},
    ("POST", "emergency"): {"ops"},
    ("GET", "users"): {"ops"},
    ("POST", "users"): {"ops"},
    ("POST", "user-link"): set(),
    ("POST", "user-role"): set(),
    ("POST", "user-remove"): {"ops"},
    ("POST", "user-readmit"): set(),
    ("GET", "keys"): {"ops"},
    ("POST", "keys"): {"ops"},
    ("POST", "revoke-key"): {"ops"},
    ("GET", "audit"): {"ops"},
    ("GET", "account"): PEOPLE,
    ("POST", "account"): PEOPLE,
}
