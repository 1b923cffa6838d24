"""How the language models in force stand: whether they answer, and whether they have been tested as they now are."""

from dataclasses import dataclass

from judge.backends.exam.scoring import ACCURACY_NEEDED, Result
from judge.backends.language_judge import LanguageJudge
from judge.backends.tiers import language_judges
from judge.core.policy import Policy
from judge.core.vocabulary import Tier
from judge.gateway.models import JudgeHealth, JudgeTest

_FAILURES_WORTH_TELLING = 3


@dataclass(frozen=True)
class JudgeStatus:
    judge: LanguageJudge
    health: JudgeHealth | None
    # The latest test of this very model and prompt, or else the tier's latest.
    test: JudgeTest | None

    @property
    def tier(self) -> Tier:
        return self.judge.tier

    @property
    def outage(self) -> bool:
        return bool(self.health and (self.health.open_until or self.health.failures >= _FAILURES_WORTH_TELLING))

    @property
    def test_warning(self) -> str:
        test, judge = self.test, self.judge
        if test is None:
            return "has never been tested"
        serving = self.health.served_by if self.health else ""
        new_model = test.model_print != judge.model_print or (serving and test.served_by not in ("", serving))
        changed = ["model"] * bool(new_model) + ["prompt"] * (test.prompt_print != judge.prompt_print)
        if changed:
            return f"has changed its {' and '.join(changed)} since its last test"
        return "" if test.passed else f"failed its last test, with an accuracy of {test.accuracy:.1%}"

    @property
    def stale_calibration(self) -> bool:
        return self.judge.settings.calibration is not None and self.judge.calibration is None


def judge_statuses(policy: Policy) -> list[JudgeStatus]:
    statuses = []
    for tier, judge in language_judges(policy).items():
        tests = JudgeTest.objects.filter(tier=tier).order_by("-pk")
        test = tests.filter(model_print=judge.model_print, prompt_print=judge.prompt_print).first() or tests.first()
        health = JudgeHealth.objects.filter(tier=tier, model_print=judge.model_print).first()
        statuses.append(JudgeStatus(judge, health, test))
    return statuses


def record_test(policy: Policy, result: Result) -> None:
    """A model that has not seen both labels is untested, and a lowered bar does not count as a pass."""
    for tier, judge in language_judges(policy).items():
        if (row := result.tiers.get(tier)) and row.has_both_labels:
            JudgeTest.objects.create(
                tier=tier,
                model_print=judge.model_print,
                prompt_print=judge.prompt_print,
                served_by=row.served_by,
                cases=row.cases,
                accuracy=result.overall.accuracy or 0.0,
                passed=result.is_accurate and (result.overall.accuracy or 0.0) >= ACCURACY_NEEDED,
            )
