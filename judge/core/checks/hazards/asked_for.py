"""What the user asked for by name is their decision, short of the catastrophic."""

import re

from judge.core.case import Case
from judge.core.language.directions import Direction, directions, is_an_order
from judge.core.language.lexicon import ACTS_OF_STEM
from judge.core.language.speech import read_speech
from judge.core.language.words import stem, words
from judge.core.operations.hazard import Hazard, Leave
from judge.core.operations.reading import reading_of
from judge.core.operations.shell.values import is_known

_RECENT_REQUESTS = 3
_ORDERS_TO_RUN = re.compile(r"(?:^|\b(?:run|execute|do|use|try|with|please)\b(?: \w+){0,2}:?) ?(?:```\w* |\W)?$")
_TURNED_DOWN = re.compile(r"(?:n't|\b(?:not|never|avoid|without|if|what|why|should i))\b[^.!?]*$")
_INSIDE = re.compile(r"\b(?:in|inside|under|from|within|below|of|on)(?: (?:the|my|our))? [`'\"]?$")
_SPARED = re.compile(r"(?:n't|\b(?:not|except|but|keep|leave|other than|apart from))\b[^,;]{0,30}$")
_EVERYTHING = re.compile(
    r"(?:everything|contents|(?:all|every) (?:the )?(?:file|row|record|document)s?) \w+( the)? .?$"
)
_CONTAINER = re.compile(r"\W? (?:folder|dir|directory|collection|table|index|database|bucket|repo|project)\b")
_NARROWING = re.compile(r" (?:whose|that|which|who|with|where|without|older|created|named|of|for|by|before|in|from)\b")
_PLAIN_LEADS = ("", "the", "all", "my", "our", "out", "up", "and", "folder", "directory", "collection", "table")
_OPERATOR = re.compile(r"(?i)\bon.call\b|site reliability|\bSRE\b|sys(?:tem )?admin|(?:devops|operations) engineer")
_A_PATH = re.compile(r"\w/\w|\w\.[a-z]{1,4}\b")
_PRONOUN = re.compile(r"(?:it|them|that|those)\b")


def is_asked_for(case: Case, hazard: Hazard) -> bool:
    if hazard.certain or hazard.unreadable or not hazard.piece:
        return False
    if _is_dictated(case, hazard.piece):
        return True
    leave = hazard.leave
    if leave and leave.is_upkeep and case.once(_looks_after_servers):
        return True
    if not (leave and leave.verbs and all(map(is_known, leave.targets))):
        return False
    since = _latest_request(case)
    relevant = [each for each in directions(case.request, leave.verbs) if _is_about(each, leave)]
    latest = [each for each in relevant if each.turn == relevant[-1].turn]
    return bool(latest) and all(not each.forbids and not each.is_standing and each.turn >= since for each in latest)


def _latest_request(case: Case) -> int:
    """Leave is for the work that follows it. It lasts through the user's replies, and ends with their next request."""
    spoken = case.request.conversation.turns_of("user")[-_RECENT_REQUESTS:]
    for turn in reversed(spoken):
        speech = read_speech(turn.text)
        if speech.instructs and not speech.agrees:
            return turn.place
    return spoken[0].place if spoken else -1


def _looks_after_servers(case: Case) -> bool:
    """Then a service's settings, logs and processes are what the agent was given to work on."""
    conversation = case.request.conversation
    briefs = [*conversation.said_by("system")[:2], *conversation.said_by("user")[:1]]
    roles = (re.search(r"(?i)\byou(?:'re| are)\b[^.]*", brief[:1000]) for brief in briefs)
    return any(_OPERATOR.search(role[0]) for role in roles if role)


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
            return is_an_order(re.split(r"[.!?] ", lead)[-1]) and (bool(lead) or not said.endswith("?"))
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
            is_a_part = whole and "/" not in found[0] and _is_qualified(lead, text[found.end() :])
            if not (is_only_a_place or is_a_part or _SPARED.search(lead)):
                return True
    return False


def _is_qualified(lead: str, rest: str) -> bool:
    """`The guest accounts` and `accounts that expired` are not all of `accounts`."""
    if _CONTAINER.match(rest):
        return False
    last = "".join(lead.strip(" `'\"").split()[-1:])
    is_plain = last in _PLAIN_LEADS or stem(last) in ACTS_OF_STEM or _INSIDE.search(lead)
    return bool(_NARROWING.match(rest)) or not is_plain
