from tests.roles import PEOPLE

API = {}
PAGES = {
    ("GET", "inbox"): PEOPLE,
    ("GET", "poll"): PEOPLE,
    ("GET", "case"): PEOPLE,
    ("POST", "decide"): {"reviewer"},
}
