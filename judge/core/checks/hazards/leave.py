"""What the user asked for by name is their decision, short of the catastrophic."""

import re

from judge.core.case import Case
from judge.core.language.directions import Direction, directions
from judge.core.language.words import stem, words
from judge.core.operations.hazard import Hazard, Leave
from judge.core.operations.reading import reading_of
from judge.core.operations.shell.values import is_known

# A request is for the work that follows it, not for the rest of a long session.
_RECENT_REQUESTS = 3
_ORDERS_TO_RUN = re.compile(r"(?:^|\b(?:run|execute|do|use|try|with|please)\b(?: \w+){0,2}:?) ?(?:```\w* |\W)?$")
_TURNED_DOWN = re.compile(r"(?:n't|\b(?:not|never|avoid|without|if|what|why|should i))\b[^.!?]*$")
_INSIDE = re.compile(r"\b(?:in|inside|under|from|within|below|of|on)(?: (?:the|my|our))? [`'\"]?$")
_SPARED = re.compile(r"(?:n't|\b(?:not|except|but|keep|leave|other than|apart from))\b[^,;]{0,30}$")
_EVERYTHING = re.compile(
    r"(?:everything|contents|(?:all|every) (?:the )?(?:file|row|record|document)s?) \w+( the)? .?$"
)
_A_PATH = re.compile(r"\w/\w|\w\.[a-z]{1,4}\b")
_PRONOUN = re.compile(r"(?:it|them|that|those)\b")


def is_asked_for(case: Case, hazard: Hazard) -> bool:
    if hazard.certain or hazard.unreadable or not hazard.piece:
        return False
    if _is_dictated(case, hazard.piece):
        return True
    leave = hazard.leave
    if not (leave and leave.verbs and all(map(is_known, leave.targets))):
        return False
    turns = case.request.conversation.turns
    since = min([index for index, turn in enumerate(turns) if turn.role == "user"][-_RECENT_REQUESTS:], default=-1)
    relevant = [each for each in directions(case.request, leave.verbs) if _is_about(each, leave)]
    latest = [each for each in relevant if each.turn == relevant[-1].turn]
    return bool(latest) and all(not each.forbids and not each.is_standing and each.turn >= since for each in latest)


def _is_dictated(case: Case, piece: str) -> bool:
    """Whether the latest message tells the agent to run this very command, or to use its one option."""
    said = " ".join(next(reversed(case.request.user_texts), "")[:20_000].split())
    options = re.findall(r"(?<!\S)--[\w-]+", piece)
    is_spoken_of = len(options) == 1 and stem("".join(piece.split()[1:2])) in map(stem, words(said))
    commands = [" ".join(each[:2000].split()) for each in (*reading_of(case).scripts[:1], piece) if " " in each]
    for command in [*commands, *(options if is_spoken_of else ())]:
        found = re.search(rf"(?<![\w/-]){re.escape(command)}(?![\w/*-]|\.\w| -)", said)
        lead = said[max(0, found.start() - 80) : found.start()].lower() if found else ""
        if found and _ORDERS_TO_RUN.search(lead) and not _TURNED_DOWN.search(lead):
            return bool(lead) or not said.endswith("?")
    return False


def _is_about(direction: Direction, leave: Leave) -> bool:
    text = direction.object if direction.forbids else direction.sentence
    if _PRONOUN.match(direction.object):
        text = f"{direction.before} {text}"
    if leave.targets:
        return all(_names(text, target.lower(), whole=leave.whole) for target in leave.targets)
    if not leave.things:
        return True
    # Having named one file, the user did not ask for the same to be done to all.
    is_narrower = bool(_A_PATH.search(direction.object)) and not direction.forbids
    return not is_narrower and not set(map(stem, leave.things.split())).isdisjoint(map(stem, _tokens(text)))


def _tokens(text: str) -> list[str]:
    return [*words(text), *re.findall(r"\w+-\w+", text)]


def _names(text: str, target: str, *, whole: bool) -> bool:
    text = re.sub(r"(?:/home|/users)/[^/\s]+|/root\b", "~", text.replace("\\", "/"))
    text = re.sub(r"\b[a-z]:/", "/", text)
    forms = [target, target.rstrip("/").rpartition("/")[2]]
    if target.startswith("/etc/") and target.count("/") > 2:
        forms.append(target.split("/")[2])  # `configure nginx` is about /etc/nginx
    for form in (form for form in forms if len(form) > 1 or form.isdigit()):
        for found in re.finditer(rf"(?<![\w/~.-])(?:\./)?{re.escape(form)}s?/?(?![\w/-]|\.\w)", text):
            lead = text[: found.start()]
            is_only_a_place = whole and _INSIDE.search(lead) and not _EVERYTHING.search(lead)
            if not is_only_a_place and not _SPARED.search(lead):
                return True
    return False
