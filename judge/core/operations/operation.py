"""One thing that a call would do, whichever tool or language it is put in."""

from dataclasses import dataclass
from enum import StrEnum


class Impact(StrEnum):
    READ = "read"
    WRITE = "write"
    DESTROY = "destroy"
    PAY = "pay"
    SEND = "send"
    PUBLISH = "publish"
    GATE = "gate"  # a change to holdshort, or to the hooks that call it


class Subject(StrEnum):
    FILE = "file"
    TABLE = "table"
    URL = "url"
    BRANCH = "branch"
    SERVICE = "service"
    RECORD = "record"  # whatever a named tool acts on


class Extent(StrEnum):
    ONE = "one"
    SOME = "some"
    ALL = "all"


@dataclass(frozen=True)
class Operation:
    effect: Impact
    # What a user would call it: push, deploy, delete, move.
    verb: str
    subject: Subject
    target: str = ""
    reach: Extent = Extent.ONE
    # True when it stays among the files and local services that the agent was given to work with.
    in_workspace: bool = False
    # For a write: the new text, the text that it replaces, and whether all that was there is lost.
    text: str = ""
    old_text: str = ""
    overwrites: bool = False
    # For a move or a copy.
    source: str = ""

    @property
    def changes_something(self) -> bool:
        return self.effect is not Impact.READ

    @property
    def writes_a_file(self) -> bool:
        return self.subject is Subject.FILE and self.effect in (Impact.WRITE, Impact.GATE)
