from enum import StrEnum
from functools import cached_property

from django.db import models
from django.utils import timezone

from evals.core.grading import Grade
from evals.core.results import Result
from evals.core.runs import Run
from evals.core.suite import Suite
from judge.gateway.models import PolicyVersion, Review
from judge.gateway.models.fields import AnyJson, AnyText


class Stage(StrEnum):
    LOCAL = "local"
    CI = "ci"
    SPOT_CHECK = "spot_check"
    CANARY = "canary"
    RELEASE = "release"

    @property
    def label(self) -> str:
        return dict(zip(Stage, ("Local run", "CI score", "Spot check", "Canary", "Full release"), strict=True))[self]


class Status(StrEnum):
    OPEN = "open"
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    ROLLED_BACK = "rolled_back"


class Prompt(models.Model):
    """What agents are given. It has the name of the suite that tests it."""

    name = models.CharField(max_length=100, unique=True)
    stable = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    canary = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    internal_users = AnyJson(default=list)
    auto_rollback = models.BooleanField(default=False)
    # Of cases with no `added` date: the day on which each was first uploaded.
    first_seen = AnyJson(default=dict)


class Version(models.Model):
    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="versions")
    name = models.CharField(max_length=100)
    text = AnyText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Of its latest canary: the share of users, and when it went beyond internal ones and ended.
    percent = models.PositiveSmallIntegerField(default=0)
    widened_at = models.DateTimeField(null=True)
    canary_ended_at = models.DateTimeField(null=True)
    # Null again after a rollback.
    released_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prompt", "name"], name="one_version_per_name")]

    @property
    def serving(self) -> str:
        return {self.prompt.stable_id: "stable", self.prompt.canary_id: "canary"}.get(self.pk, "none")


class Evaluation(models.Model):
    """One upload of a suite's runs. It is `receiving`, then `grading`, then `done` or `broken`."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="evaluations")
    stage = models.CharField(max_length=16)
    lane = models.CharField(max_length=8)
    author = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)
    policy = models.ForeignKey(PolicyVersion, models.PROTECT, db_index=False)
    suite_json = AnyJson()
    repeats = models.PositiveSmallIntegerField()
    expected_runs = models.PositiveIntegerField()
    near_duplicates = AnyJson(default=list)

    state = models.CharField(max_length=16, default="receiving", db_index=True)
    leased_until = models.DateTimeField(null=True)
    # Workers that took it and graded nothing since.
    stalls = models.PositiveSmallIntegerField(default=0)
    error = AnyText(blank=True)

    result_json = AnyJson(null=True)
    total = models.FloatField(null=True)
    passed = models.BooleanField(null=True)

    @property
    def stage_label(self) -> str:
        return Stage(self.stage).label

    @cached_property
    def suite(self) -> Suite:
        return Suite.model_validate(self.suite_json)

    @cached_property
    def result(self) -> Result | None:
        return Result.model_validate(self.result_json) if self.result_json else None


class Attempt(models.Model):
    """One run of one phrasing of a case."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="attempts", db_index=False)
    case = AnyText()
    phrasing = models.PositiveSmallIntegerField()
    repeat = models.PositiveSmallIntegerField()
    run_json = AnyJson()
    grade_json = AnyJson(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["evaluation", "case", "phrasing", "repeat"], name="one_attempt_per_slot")
        ]

    @cached_property
    def run(self) -> Run:
        return Run.model_validate(self.run_json)

    @cached_property
    def grade(self) -> Grade:
        return Grade.model_validate(self.grade_json)


class SpotCheck(models.Model):
    """A run that was drawn for a person to judge."""

    attempt = models.OneToOneField(Attempt, models.CASCADE)
    good = models.BooleanField(null=True)
    note = AnyText(blank=True)
    author = models.CharField(max_length=100, blank=True)


class StageRecord(models.Model):
    """A version's history. The latest record of a stage is where it stands."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="records")
    stage = models.CharField(max_length=16)
    status = models.CharField(max_length=16)
    note = AnyText()
    author = models.CharField(max_length=100)
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Outcome(models.Model):
    """How one task went in production. `version` is null where the agent used a prompt of its own."""

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="outcomes", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="outcomes", db_index=False)
    # A hash of the agent, the user and the run, so that no user id is kept.
    key = models.CharField(max_length=64)
    internal = models.BooleanField()
    success = models.BooleanField(null=True)
    complaint = models.BooleanField(default=False)
    anomaly = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prompt", "key"], name="one_outcome_per_run")]
        indexes = [models.Index(fields=["prompt", "created_at"], name="outcome_times")]


class CapturedCase(models.Model):
    """A case made from a reviewed step, waiting for `eval pull`."""

    review = models.OneToOneField(Review, models.CASCADE, related_name="captured_case", db_column="action_id")
    agent = models.CharField(max_length=100)
    case_json = AnyJson()
    author = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)
