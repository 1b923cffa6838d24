"""Keeping secrets out of what is stored and logged."""

from dataclasses import replace

from django.conf import settings
from django.utils.encoding import force_bytes

from judge.core.cascade.judgement import Judgement
from judge.core.secrets.masking import Masker
from judge.core.signals import Kind, Signal


def new_masker() -> Masker:
    return Masker(force_bytes(settings.SECRET_KEY))


def masked_signal(signal: Signal, masker: Masker) -> Signal:
    if signal.kind is Kind.PASS and not masker.has_found:
        return signal
    meta = masker.masked(signal.meta) if masker.has_found else signal.meta
    return replace(signal, reason=masker.text(signal.reason), meta=meta)


def masked_judgement(judgement: Judgement, masker: Masker) -> Judgement:
    if not masker.has_found and all(signal.kind is Kind.PASS for signal in judgement.signals):
        return judgement
    reports = [
        replace(report, signals=tuple(masked_signal(each, masker) for each in report.signals))
        for report in judgement.reports
    ]
    return replace(judgement, reason=masker.text(judgement.reason), reports=tuple(reports))
