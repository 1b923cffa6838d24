"""Judgements written as rows, and read back."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone

from judge.core import signals as core
from judge.core.cascade.judgement import Judgement, TierReport
from judge.core.vocabulary import Decision, Dimension, Mode, Outcome, Tier, Verdict
from judge.gateway.models import Review, Signal, TierVerdict
from judge.gateway.models.fields import from_storable
from judge.gateway.storage.prepared_sql import fetch, insert

_FLAGS = (core.Kind.DOUBT, core.Kind.FAIL, core.Kind.RULE_REVIEW, core.Kind.ERROR)
_TIERS = "SELECT tier, ms FROM gateway_tierverdict WHERE action_id = %s ORDER BY id"
_SIGNALS = """
    SELECT tier, evaluator, dimension, kind, risk, reason, meta FROM gateway_signal
    WHERE action_id = %s AND NOT shadowed ORDER BY id
"""


def state_after(judgement: Judgement, mode: Mode) -> dict[str, Any]:
    """The fields of an action that say what the agent is told and who looks next. Shadow differs only here."""
    if mode is Mode.SHADOW:
        looked = [report.tier for report in judgement.reports if report.signals] or [Tier.RULES]
        would = "deny it" if judgement.verdict is Verdict.DENY else "hold it"
        preface = "" if judgement.verdict is Verdict.ALLOW else f"Allowed in shadow mode; enforce would {would}. "
        return {
            "verdict": Verdict.ALLOW,
            "decision": Decision.CONTINUE,
            "reason": preface + judgement.reason,
            "tier": looked[-1],
            "waiting_on": "" if judgement.final else judgement.tier,
        }
    return {
        "verdict": judgement.verdict,
        "decision": judgement.decision,
        "reason": judgement.reason,
        "tier": judgement.tier,
        "waiting_on": judgement.tier if judgement.verdict is Verdict.REVIEW else "",
    }


def store_reports(
    review: Review, judgement: Judgement, *, stored: Collection[Tier] = (), shadowed: Sequence[core.Signal] = ()
) -> list[core.Signal]:
    """One verdict for each tier that looked, with its signals. Returns those signals as they will be read back."""
    reports = [
        report
        for report in judgement.reports
        if report.tier not in stored and (report.signals or report.tier is Tier.RULES)
    ]
    insert(TierVerdict, *(_verdict_row(review, report, judgement) for report in reports))
    rows = [_signal_row(review, report.tier, signal) for report in reports for signal in report.signals]
    for signal in shadowed:
        rows.append(_signal_row(review, Tier.LIGHT if signal.evaluator == Tier.LIGHT else Tier.RULES, signal, True))
    insert(Signal, *rows)
    watched = (replace(signal, meta={**signal.meta, "shadowed": True}) for signal in shadowed)
    return [*(signal for report in reports for signal in report.signals), *watched]


def stored_reports(review: Review) -> list[TierReport]:
    signals = defaultdict(list)
    for tier, evaluator, dimension, kind, risk, reason, meta in fetch(_SIGNALS, [review.pk]):
        found = core.Kind(kind), risk, from_storable(reason), json.loads(meta)
        signals[tier].append(core.Signal(from_storable(evaluator), Dimension(dimension), *found))
    return [TierReport(Tier(tier), tuple(signals[tier]), ms) for tier, ms in fetch(_TIERS, [review.pk])]


def signals_of(review: Review) -> list[core.Signal]:
    return review.fresh_signals if review.fresh_signals is not None else list(map(as_signal, review.signals.all()))


def as_signal(row: Signal) -> core.Signal:
    meta = {**row.meta, "shadowed": True} if row.shadowed else row.meta
    return core.Signal(row.evaluator, Dimension(row.dimension), core.Kind(row.kind), row.risk, row.reason, meta)


def _signal_row(review: Review, tier: Tier, signal: core.Signal, shadowed: bool = False) -> dict[str, Any]:
    return {"review_id": review.pk, "tier": tier, "shadowed": shadowed, **vars(signal)}


def _verdict_row(review: Review, report: TierReport, judgement: Judgement) -> dict[str, Any]:
    flagged = [signal for signal in report.signals if signal.kind in _FLAGS]
    reason = " ".join(signal.reason for signal in flagged)
    if report.tier is judgement.tier and judgement.outcome in (Outcome.ALLOWED, Outcome.REJECTED):
        verdict, reason = judgement.verdict.value, judgement.reason
    elif any(signal.kind is core.Kind.ERROR for signal in flagged):
        verdict = "failed"
    else:
        verdict = Verdict.REVIEW if flagged else "pass"
    usage = report.signals[0].meta if report.tier is not Tier.RULES else {}
    return {
        "review_id": review.pk,
        "tier": report.tier,
        "verdict": verdict,
        "risk": report.risk,
        "reason": reason,
        "policy_id": review.policy_id,
        "author": "",
        "ms": report.ms,
        "tokens": usage.get("tokens", 0),
        "cached": usage.get("cached"),
        "created_at": timezone.now(),
    }
