from tests.support.roles import PEOPLE

API = {}
PAGES = {
    ("GET", "inbox"): PEOPLE,
    ("GET", "poll"): PEOPLE,
    ("GET", "case"): PEOPLE,
    ("POST", "decide"): {"reviewer"},
    ("POST", "undo"): {"reviewer"},
    ("POST", "set-undo"): {"reviewer"},
    ("POST", "skip"): {"reviewer"},
    ("GET", "pulse"): PEOPLE,
    ("GET", "bulk"): {"reviewer"},
    ("POST", "bulk"): {"reviewer"},
    ("GET", "connect"): PEOPLE,
    ("POST", "connect-key"): {"ops"},
    ("GET", "first-step"): PEOPLE,
}
