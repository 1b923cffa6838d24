from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from judge.core.parsing import fields
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.policy_edit import Edit
from judge.core.vocabulary import Effect, RiskClass
from judge.gateway.access import roles
from judge.gateway.config.setup import current_setup
from judge.gateway.models.fields import from_storable, to_storable
from reviews.access.permissions import SignedIn, leave_for, requires
from reviews.teaching.changes import Change
from reviews.teaching.traffic import SeenTool, never_called, seen_tool, steps_by_action
from reviews.teaching.views.proposals import save_or_propose
from reviews.templatetags.console import link

_MOST_SHOWN = 60
_SOURCES = {"": "Traced as usual", "agent": "The agent supplies it", "trusted": "Must be trusted"}


@require_safe
@requires(roles.PEOPLE)
def tools(request: SignedIn) -> HttpResponse:
    policy, volumes, search = current_setup().policy, steps_by_action(), request.GET.get("q", "").strip().casefold()
    names = [name for name in {**volumes, **policy.actions} if search in name.casefold()]
    called = list(filter(None, (seen_tool(name, volumes.get(name, 0)) for name in names[:_MOST_SHOWN])))
    offered = [tool for tool in never_called(called, [*volumes, *policy.actions]) if search in tool.name.casefold()]
    context = {
        "tools": [_row(tool, policy) for tool in [*called, *offered[:_MOST_SHOWN]]],
        "not_shown": len(names[_MOST_SHOWN:]) + len(offered[_MOST_SHOWN:]),
        "effects": list(Effect),
        "risks": list(RiskClass),
        "sources": _SOURCES,
    }
    return render(request, "teaching/tools.html", context)


def _row(tool: SeenTool, policy: Policy) -> dict[str, Any]:
    stated = policy.for_action(tool.name)
    effect, risk = tool.read_under(policy)
    names = dict.fromkeys([*tool.arguments, *stated.arguments])
    return {
        "tool": tool,
        "key": to_storable(tool.name),
        "effect": effect,
        "risk": risk,
        "is_confirmed": bool(stated.effect and stated.risk),
        "arguments": [(name, to_storable(name), stated.source_of(name) or "") for name in names if name],
    }


@require_POST
@requires(roles.MAY_PROPOSE)
def describe(request: SignedIn) -> HttpResponse:
    form, back = request.POST, link("tools", q=request.GET.get("q", ""))
    action = from_storable(form.get("action", ""))
    effect = fields.choice(form.get("effect"), "effect", list(Effect))
    risk = fields.choice(form.get("risk"), "risk", list(RiskClass))
    edits = [Edit(("actions", action, "effect"), effect), Edit(("actions", action, "risk"), risk)]
    for name, source in zip(form.getlist("argument"), form.getlist("source"), strict=False):
        path = ("actions", action, "arguments", from_storable(name))
        is_stated = fields.choice(source, "source", _SOURCES)
        edits.append(Edit((*path, "source"), source) if is_stated else Edit(path, how="remove"))
    title, seen = f"Describe {clip(action)}: {effect}, {risk} risk", seen_tool(action)
    if seen and (was := seen.read_under(current_setup().policy)) != (effect, risk):
        title += f" (was {was[0]}, {was[1]} risk)"
    if not (needed := Change(title, edits).edits_for(current_setup().policy)):
        messages.info(request, "Nothing has changed.")
        return leave_for(request, back)
    return save_or_propose(request, Change(title, needed), back)
