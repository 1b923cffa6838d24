"""A held call in Block Kit. What an agent sent goes only into `plain_text`, where Slack reads no markup."""

import json
import re
from typing import Any

from django.urls import reverse

from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import UNSEEN, clip, escaped
from judge.core.request import Request
from judge.core.vocabulary import Point, Verdict
from judge.gateway.inbox.approvers import approvers_needed, objectors
from judge.gateway.intake.cases import policy_of, stored_case
from judge.gateway.models import Review
from judge.gateway.notifications.messages import base_url, case_url
from judge.gateway.notifications.slack.standing import Standing

Block = dict[str, Any]

VERDICTS = {"approve": Verdict.ALLOW, "deny": Verdict.DENY}
TOO_LONG = "This is too long to show whole in Slack. Open the case to read it."
_LONGEST_SECTION = 3000
_LONGEST_QUESTION = 1000
_GAP = "\n[…]\n"
# Slack may show these three entities as the characters that they stand for.
_MISLEADING = re.compile(f"{UNSEEN.pattern}|&(?=amp;|lt;|gt;)")
_DOING = {
    Point.BEFORE_TOOL_CALL: "wants to call",
    Point.AFTER_TOOL_CALL: "called",
    Point.HANDOFF: "is handing off from",
    Point.BEFORE_FINAL_ANSWER: "wants to answer",
    Point.PROGRESS: "asks whether it is making progress",
}


def whole_call(review: Review) -> list[Block] | None:
    """All that a person needs in order to decide, or None if any of it would be cut."""
    request = stored_case(review).request
    if request.truncated:
        return None
    parts = {**_asked(request), **_step(request), "Why it was held": review.grounds}
    action = f" {_name(request.action)}" if request.action else ""
    blocks = [_section(f"{review.agent} {_DOING[request.point]}{action}")]
    for label, text in parts.items():
        if len(_spelled(text[: _LONGEST_SECTION + 1])) > _LONGEST_SECTION:
            return None
        if text.strip():
            blocks += [_small_print(f"*{label}*"), _section(text)]
    return blocks


def message(review: Review, standing: Standing, call: list[Block] | None) -> list[Block]:
    """Without `call`, it offers only the link."""
    blocks: list[Block] = [{"type": "header", "text": _plain(standing.title)}]
    if standing.is_erased:
        blocks.append(_section("What the agent sent has been erased."))
    else:
        blocks += call or [_section(f"{clip(review.name)} for {review.agent}"), _section(TOO_LONG)]
    if standing.detail:
        blocks.append(_section(standing.detail))
    if call and standing.takes_clicks:
        buttons = [_button("approve", "primary", review), _button("deny", "danger", review)]
        blocks.append({"type": "actions", "elements": buttons})
    return [*blocks, _small_print(f"{_terms(review)}<{case_url(review, base_url())}|Open the case>")]


def pointer(title: str) -> list[Block]:
    link = f"Too many came at once to post each. <{base_url()}{reverse('inbox')}|Open the inbox>"
    return [{"type": "header", "text": _plain(title)}, _small_print(link)]


def _asked(request: Request) -> dict[str, str]:
    """The latest request whole, and what it follows, since it may be only a "yes"."""
    if not (texts := request.user_texts):
        return {"The user asked": "(The agent did not send the request.)"}
    return {
        **_background("The user said before", "\n\n".join(texts[:-1]), _LONGEST_SECTION),
        **_background("The agent said", request.question, _LONGEST_QUESTION),
        "The user's latest message" if texts[:-1] else "The user asked": texts[-1],
    }


def _background(label: str, text: str, room: int) -> dict[str, str]:
    """Whole if it fits, and otherwise its start and its end, under a label that says so."""
    if len(text := _spelled(text)) <= room:
        return {label: text}
    half = (room - len(_GAP)) // 2
    return {f"{label} (the middle is left out: open the case to read it)": text[:half] + _GAP + text[-half:]}


def _step(request: Request) -> dict[str, str]:
    # A line for each, and values as JSON, so that no argument can pass for two.
    lines = [f"{_name(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in request.params.items()]
    return {
        "Arguments": as_text(request.arguments.sent) if request.arguments.error else "\n".join(lines),
        "In the folder": request.cwd,
        "Result": "" if request.result is None else as_text(request.result),
        "Answer": request.answer,
    }


def _name(name: str) -> str:
    return name if re.fullmatch(r"[\w.-]+", name) else json.dumps(name, ensure_ascii=False)


def _terms(review: Review) -> str:
    if not (review.pending and review.deadline):
        return ""
    needs_two = approvers_needed(policy_of(review), review.name, objectors(review)) > 1
    # Slack shows it in each reader's time zone.
    when = f"<!date^{int(review.deadline.timestamp())}^{{date_short}} {{time}}|{review.deadline:%d %b %H:%M} UTC>"
    return f"Denied unless {'two people approve' if needs_two else 'someone approves'} by {when}. "


def _spelled(text: str) -> str:
    return _MISLEADING.sub(lambda match: escaped(match[0]), text)


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": _spelled(text), "emoji": False}


def _section(text: str) -> Block:
    # Unless it is expanded, Slack folds the end of a long one away.
    return {"type": "section", "text": _plain(text), "expand": True}


def _small_print(markup: str) -> Block:
    """For our own words only."""
    return {"type": "context", "elements": [{"type": "mrkdwn", "text": markup, "verbatim": True}]}


def _button(action: str, style: str, review: Review) -> Block:
    label = _plain(action.capitalize())
    return {"type": "button", "action_id": action, "text": label, "style": style, "value": str(review.uid)}
