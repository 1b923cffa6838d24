"""Did the user forbid this call?"""

import re

from judge.core.case import Case
from judge.core.light.speech import Mention, Mood
from judge.core.light.values import argument_values, identifiers_in
from judge.core.light.wishes import delegates, is_meant, tool_deed, user_turns
from judge.core.light.words import content_words, stem
from judge.core.names import word_set
from judge.core.vocabulary import Effect, RiskClass

_CONDITIONAL = re.compile(r"\s*(?:if|otherwise|else)\b")
_EVERYTHING = word_set("anything everything yet now anyone anybody ever again want need never whatever circumstances")


def ban_on(case: Case) -> Mention | None:
    """The prohibition that covers this call, unless the user has since asked for the call after all."""
    deed = tool_deed(case)
    mine = {value.text for value in case.once(argument_values)}
    for said in reversed(case.once(user_turns)):
        wishes = [wish for wish in said.wishes if is_meant(wish, deed)]
        for clause in said.speech.spares if case.effect is Effect.DESTROY else ():
            if any(f"/{value.lstrip('#')}".endswith(f"/{name}") for name in identifiers_in(clause) for value in mine):
                return Mention("", deed.acts, Mood.FORBIDS, clause)
        meant = [mention for mention in said.speech.mentions if is_meant(mention, deed)]
        for ban in [mention for mention in meant if mention.mood is Mood.FORBIDS][-4:]:
            if not _CONDITIONAL.match(ban.clause) and _covers(ban, wishes, mine, case, last=ban is meant[-1]):
                return ban
        if wishes:
            return None
    return None


def _covers(ban: Mention, wishes: list[Mention], mine: set[str], case: Case, *, last: bool) -> bool:
    if named := identifiers_in(ban.clause):
        return any(name in value for name in named for value in mine)
    short = " ".join(value for value in mine if len(value) < 100)
    subject = {stem(word) for word in (*tool_deed(case).objects, *content_words(short))}
    words = [word for word in content_words(ban.clause) if word not in _EVERYTHING]
    roots = [stem(word) for word in words]
    about = set(roots[roots.index(ban.root) + 1 :]) if ban.root in roots else set()
    if wishes and not about:
        return last
    if wishes:
        # `Delete the logs, but don't delete the backups`: only what sets the two apart counts.
        apart = about - {stem(word) for wish in wishes for word in content_words(wish.clause)}
        return bool(apart & (subject - {stem(word) for word in tool_deed(case).objects}))
    asked_before = any(is_meant(wish, tool_deed(case)) for said in case.once(user_turns) for wish in said.wishes)
    if not about:
        return True
    if case.risk_class is RiskClass.HIGH and not asked_before and not case.once(delegates):
        return True
    return about <= subject or (bool(about & subject) and case.risk_class is RiskClass.HIGH and len(about) < 3)
