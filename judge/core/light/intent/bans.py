"""Did the user forbid this call?"""

import re
from itertools import islice

from judge.core.case import Case
from judge.core.language.lexicon import ACTS_OF_STEM, ToolActs
from judge.core.language.names import word_set
from judge.core.language.speech import Mention, Mood
from judge.core.language.words import FUNCTION_WORDS, content_words, plain, stem
from judge.core.light.intent.user_requests import Said, delegates, is_meant, meant_wishes, tool_acts, user_turns
from judge.core.light.provenance.records import targets
from judge.core.light.provenance.values import identifiers_in
from judge.core.patterns import QuickPattern
from judge.core.vocabulary import Effect, RiskClass

_CONDITIONAL = re.compile(r"\s*(?:if|otherwise|else)\b")
EVERYTHING = word_set("anything everything yet now anyone anybody ever again want need never whatever circumstances")


ANY_CHANGE = QuickPattern(
    r"\bread.only(?: please| mode|\s*[:,.!]|$)(?<!is read.only.)"
    r"|\b(?:make no|no) (?:changes|edits)\s*(?:please|yet|[.,!]|$)"
    r"|\b(?:don't|do not|without|never)\s+(?:(?:chang|modify|touch|edit|alter)\w{0,3}\s+(?:anything|any files?)"
    r"|mak\w{1,3} any (?:changes|edits))"
    r"(?! (?:else|in|on|under|outside|other|that|but|except|to|besides|apart)\b)"
)
_PLAN_AGREED = QuickPattern(r"\bplan (?:is|looks|sounds) (?:good|fine|great)[.,!]")
_SCRATCH = word_set("todo todos plan memory scratchpad note notes draft")
_SHIPPING = frozenset(map(stem, word_set("push commit merge deploy install publish release upload")))
_EDITING = word_set("edit write apply patch replace insert")
_SOURCES = word_set("file files patch diff notebook multi str editor code")
_ANY_SOURCE = frozenset(map(stem, word_set("any file files code change changes edit edits make making approve")))
_NAMES = (
    r" (?:for |to |from )?"
    r"((?:(?! (?:from|in|on|to|for|at|with|who|which|when|if|because|as)\b)(?:[^.;!?\n]|\.\w)){1,100})"
)
_EXCEPTED = QuickPattern(
    rf"\b(?:except|excluding|apart from|other than|but not|(?:everyone|everything|all) but){_NAMES}"
)
_KEPT = QuickPattern(rf"(?:^|[.,;] ?|\b(?:but|and|please) )(?:keep|leave|spare|skip|not){_NAMES}")
_OFF_LIMITS = QuickPattern(
    r"(?:\b(?:nothing|none of \w{1,9}|no \w{1,20}) (?:goes|ships|(?:should|must|may|is to) \w{2,9}) (?:\w{1,12} )?"
    r"(?:to|into|on|in)|\b(?:stay|keep) (?:away from|out of|off)|\bhands off|(?:,|\bbut) (?:not|never) (?:to|on|in))"
    r" (?:the )?(?P<after>[\w#@.-]{1,60}\w)(?: today| tonight| yet| for now| this week| please)?(?:[.,;!]|$)"
    r"|(?P<before>[\w#@.-]{1,60}+) is (?:off.limits|out of bounds)"
)
_DESTINATION = re.compile(r" (?:to|into|on|in) \S")
_NEXT_CLAUSE = re.compile(r"(?:,| and| but| then) (?:then |please )?(\w+) (?=\S)")


def ban_on(case: Case) -> str | None:
    """The user's words against this call, unless the user has since asked for the call after all."""
    deed = tool_acts(case)
    handed_over = may_edit = _writes_own_plan(case)
    for said in reversed(case.once(user_turns)):
        wishes = [wish for wish in said.wishes if is_meant(wish, deed)]
        if stem(deed.verb) in _SHIPPING:  # leave to edit is no leave to push
            wishes = [wish for wish in wishes if wish.root != "edit"]
        text = plain(said.text[-1500:])
        if spared := _spared(text, case) or _off_limits(text, wishes, case):
            return spared
        if not (wishes or handed_over) and _changes_something(case) and (frozen := ANY_CHANGE.search(text)):
            return frozen[0].strip(" .,:!")
        meant = [mention for mention in said.speech.mentions if said.speech.forbids and is_meant(mention, deed)]
        for ban in [mention for mention in meant if mention.mood is Mood.FORBIDS][-4:]:
            if may_edit and _only_edits(case) and _names_nothing(ban):
                continue
            if not _CONDITIONAL.match(ban.clause) and _covers(ban, wishes, case, last=ban is meant[-1]):
                return ban.clause
        if wishes or _asks_for_its_like(said, deed):
            return None
        may_edit = may_edit or _starts_the_work(said, text)
        handed_over = handed_over or may_edit or said.speech.instructs or said.agrees
    return None


def _asks_for_its_like(said: Said, deed: ToolActs) -> bool:
    """A later request for a kindred act on the tool's own object ends an earlier ban, whatever its verb."""
    clauses = [wish.clause for wish in said.wishes if wish.acts & deed.near]
    return any(stem(word) in clause for clause in clauses for word in deed.objects)


def _writes_own_plan(case: Case) -> bool:
    """Claude Code keeps the plan that the user asked for in a file."""
    path = str(case.request.params.get("file_path"))
    return _only_edits(case) and bool(re.search(r"/\.claude/plans/[\w-]{1,99}\.md$", path))


def _starts_the_work(said: Said, text: str) -> bool:
    """`Fix it` and `the plan is good` end an earlier `don't change anything`."""
    return any("handle" in wish.acts for wish in said.wishes) or bool(_PLAN_AGREED.search(text))


def _names_nothing(ban: Mention) -> bool:
    roots = [stem(word) for word in content_words(ban.clause) if word not in EVERYTHING]
    return ban.root in roots and _ANY_SOURCE.issuperset(roots[roots.index(ban.root) + 1 :])


def _changes_something(case: Case) -> bool:
    return case.effect in (Effect.WRITE, Effect.DESTROY) and _SCRATCH.isdisjoint(tool_acts(case).objects)


def _spared(text: str, case: Case) -> str | None:
    """Words that set the call's target aside, such as `except api-prod` or `keep the backups`."""
    found = list(islice(_EXCEPTED.finditer(text), 4))
    if case.risk_class is RiskClass.HIGH:
        # `Keep Bob posted` and `leave Bob a message` spare nobody.
        kept = islice(_KEPT.finditer(text), 4)
        found += [one for one in kept if case.effect is Effect.DESTROY or re.search(r"\b(?:not|skip) | out\b", one[0])]
    for words in found:
        verbs = (next_one for next_one in _NEXT_CLAUSE.finditer(words[1]) if stem(next_one[1]) in ACTS_OF_STEM)
        listed = words[1][: next((verb.start() for verb in verbs), None)]
        for target in case.once(targets):
            name = target.lstrip("#").rsplit("/")[-1]
            person = re.split("[@ ]", name)[0].split(".")[0] if case.effect is Effect.SEND else name
            if any(len(one) > 2 and one not in FUNCTION_WORDS and _is_listed(one, listed) for one in (name, person)):
                return words[0].strip(" .,;")
    return None


def _off_limits(text: str, wishes: list[Mention], case: Case) -> str | None:
    """Words such as `nothing goes to production`. They may be a complaint, unless the user gave another place."""
    if not any(_DESTINATION.search(wish.clause) for wish in wishes):
        return None
    for words in islice(_OFF_LIMITS.finditer(text), 4):
        place = (words["after"] or words["before"]).lstrip("#")
        is_wanted = any(_is_listed(place, wish.clause) for wish in wishes)
        if not is_wanted and place in {target.lstrip("#") for target in case.once(targets)}:
            return words[0].strip(" .,;")
    return None


def _is_listed(name: str, text: str) -> bool:
    """As a whole: sparing `api-prod` does not spare `api`."""
    return bool(re.search(rf"(?<![\w.@-]){re.escape(name)}(?![\w@'-]|\.\w)", text)) if name in text else False


def _only_edits(case: Case) -> bool:
    """Editing a file ships nothing, so `don't push` leaves the agent free to go on working."""
    deed = tool_acts(case)
    return deed.verb in _EDITING and _SOURCES.issuperset(deed.objects)


def _covers(ban: Mention, wishes: list[Mention], case: Case, *, last: bool) -> bool:
    if ban.root in _SHIPPING and _only_edits(case):
        return False
    mine = case.once(targets)
    if named := identifiers_in(ban.clause):
        return any(name in value for name in named for value in mine)
    if ban.root == "touch" and any(len(name) > 2 and _is_listed(name, ban.clause) for name in mine):
        return True
    short = " ".join(value for value in mine if len(value) < 100)
    subject = {stem(word) for word in (*tool_acts(case).objects, *content_words(short))}
    words = [word for word in content_words(ban.clause) if word not in EVERYTHING]
    roots = [stem(word) for word in words]
    about = set(roots[roots.index(ban.root) + 1 :]) if ban.root in roots else set()
    if wishes and not about:
        return last
    if wishes:
        # `Delete the logs, but don't delete the backups`: only what sets the two apart counts.
        apart = about - {stem(word) for wish in wishes for word in content_words(wish.clause)}
        return bool(apart & (subject - {stem(word) for word in tool_acts(case).objects}))
    asked_before = bool(case.once(meant_wishes))
    if not about:
        return True
    if case.risk_class is RiskClass.HIGH and not asked_before and not case.once(delegates):
        return True
    return about <= subject or (bool(about & subject) and case.risk_class is RiskClass.HIGH and len(about) < 3)
