from tests.roles import PEOPLE

API = {}
PAGES = {
    ("GET", "cases"): PEOPLE,
    ("POST", "label"): {"reviewer", "analyst"},
    ("GET", "misfires"): PEOPLE,
    ("GET", "plotly"): PEOPLE,
}
