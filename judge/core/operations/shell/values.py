"""Values that are only partly known.

Nothing is ever run, so a value is a string in which private-use characters stand for what cannot be known. They
travel through variables, pipes and files like any other text, and so tell where a value came from.
"""

import re

UNKNOWN = "\ue000"
DOWNLOADED = "\ue001"
CREDENTIALS = "\ue002"  # the contents of a key file, or the whole environment
TOKEN = "\ue003"  # one secret variable
LOCAL = "\ue004"  # the text of a local file, or the set-up code that a tool prints
SCRATCH = "\ue005"  # a variable whose name says that it is a temporary or build directory
TOOL = "\ue006"  # a variable whose name says that it is a development tool
FOUND = "\ue007"  # the directories between the root of a search and what it found

HOME = "/home/~"

_MARK = re.compile("[\ue000-\ue007]")
_BY_NAME = (
    (re.compile(r"SECRET|TOKEN|PASSW|PRIVATE_?KEY|API_?KEY|ACCESS_KEY|CREDENTIAL|DATABASE_URL"), TOKEN),
    (re.compile(r"TE?MP|BUILD|DIST|CACHE|SCRATCH|VENV|VIRTUAL_ENV|COVERAGE|(?:^|_)OUT(?:PUT)?_?DIR"), SCRATCH),
    (
        re.compile(
            r"^(?:EDITOR|VISUAL|PAGER|BROWSER|CC|CXX|LD|AR|C?MAKE|GO|CARGO|JAVAC?|MVN|GRADLE|NODE|NPM|YARN|PIP|PY|"
            r"PYTEST|PYTHON\w*|RUBY|UV)(?:_?(?:BIN|CMD|EXE))?$"
        ),
        TOOL,
    ),
)
_WELL_KNOWN = {"HOME": HOME, "USERPROFILE": HOME, "IFS": " ", "SHELL": "sh", "BASH": "bash", "USER": "~", "$": "1000"}


def is_known(value: str) -> bool:
    return not _MARK.search(value)


def without_marks(text: str) -> str:
    return _MARK.sub("\ufffd", text)


def derived_from(*values: str) -> str:
    """An unknown value that keeps the origins of those it was computed from."""
    return UNKNOWN + "".join(mark for mark in (DOWNLOADED, CREDENTIALS, TOKEN) if any(mark in one for one in values))


def inherited(name: str) -> str:
    """The value of a variable that the command line did not set."""
    if name in _WELL_KNOWN:
        return _WELL_KNOWN[name]
    return next((mark for pattern, mark in _BY_NAME if pattern.search(name.upper())), UNKNOWN)
