"""What enforce mode adds to a judgement, whether it was reached in the request or on a worker."""

from judge.core.cascade.judgement import Judgement
from judge.core.case import Case
from judge.core.vocabulary import Mode, Tier, Verdict
from judge.gateway.inbox.capacity import admitted
from judge.gateway.intake.runs import count_denial
from judge.gateway.models import Review


def as_enforced(judgement: Judgement, review: Review, case: Case) -> Judgement:
    """The judgement as the run's retries and the inbox's limits leave it. Call it in the storing transaction."""
    if review.mode != Mode.ENFORCE:
        return judgement
    if review.run_id and judgement.verdict is Verdict.DENY:
        judgement = count_denial(review.run_id, judgement, case.policy.retries)
    return admitted(judgement, case) if judgement.tier is Tier.HUMAN else judgement
