"""The OpenAPI shapes of the list of reviews and the misfire table. docs/misfires.md explains each filter."""

from rest_framework import serializers as s

from judge.api import schema
from judge.core.vocabulary import Decision, Mode, Point, RiskClass, Tier, Verdict
from judge.gateway.analysis.filters import OUTCOMES


def _choice(*values: str, help_text: str | None = None) -> s.ChoiceField:
    return s.ChoiceField([str(value) for value in values], required=False, help_text=help_text)


def _text(help_text: str | None = None) -> s.CharField:
    return s.CharField(required=False, help_text=help_text)


class ScopeFilters(schema.Shape):
    action = _text()
    agent = _text()
    policy = s.IntegerField(required=False, min_value=0, help_text="A policy version.")
    days = _text("Today and the days before it, such as 7.")
    since = _text("A UTC date, or a moment in ISO 8601.")
    until = _text("A UTC date, which is included, or a moment, which is not.")


class ReviewFilters(ScopeFilters, schema.ReviewFilters):
    q = _text("A value of an argument or of metadata, words of the request, key=value, a run_id or a review's id.")
    outcome = _choice(*OUTCOMES)
    tier = _choice(*Tier, help_text="Who settled it or holds it.")
    point = _choice(*Point)
    mode = _choice(*Mode)
    decision = _choice(*Decision)
    sampled = _choice("yes", "no")
    evaluator = _text("The check, or rule:NAME, that stopped it.")
    exception = _text("An exception that lifted something in it.")
    flagged_by = _choice(*Tier, help_text="The tier that stopped it.")
    looked = _choice(*Tier, help_text="A tier that looked at it.")
    said = _choice(*Verdict, "pass", "failed", help_text="What that tier said.")
    agreed = _choice("yes", "no", help_text="Whether that tier agreed with the label.")


class GroupedMisfireRow(schema.MisfireRow):
    action = _text()
    rule = _text()
    evaluator = _text()
    tier = _text()
    exceptions = s.DictField(child=s.IntegerField(), required=False)
    risk_class = _choice(*RiskClass)
    ready = s.BooleanField(required=False)
    unlabelled = s.IntegerField(required=False, help_text="Denials with no label. They count for nothing in precision.")
    holds_per_thousand = s.FloatField(required=False, help_text="Escalated and required, per thousand steps.")
    sampled = s.IntegerField(required=False, help_text="Labelled steps in the random sample of allowed ones.")
    missed = s.IntegerField(required=False, allow_null=True, help_text="Bad steps allowed, as the sample estimates.")
    missed_interval = s.ListField(child=s.IntegerField(), required=False, allow_null=True)


class GroupedMisfires(schema.Shape):
    results = GroupedMisfireRow(many=True)
