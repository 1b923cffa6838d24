"""The SQL check: what the statements in a call would destroy, expose or hide."""

from judge.core.case import Case
from judge.core.evaluator import Evaluator
from judge.core.operations.hazard import finding_of, risky
from judge.core.operations.sql.locate import sql_in
from judge.core.operations.sql.reader import MAX_CHARACTERS, read_sql
from judge.core.operations.sql.tables import unknown_tables
from judge.core.signals import Finding
from judge.core.vocabulary import Dimension


def _check(case: Case) -> Finding | None:
    texts = sql_in(case, case.request.action, case.request.params)
    if not texts:
        return None
    settings = case.policy.sql
    if sum(map(len, texts)) > MAX_CHARACTERS:
        return finding_of([risky(texts[0], "is too long to check", "Send it in smaller pieces.")], "")
    readings = [read_sql(text, settings.dialect) for text in texts]
    hazards = [hazard for reading in readings for hazard in reading.hazards]
    hazards += unknown_tables([touch for reading in readings for touch in reading.touches], settings.tables)
    return finding_of(hazards, "The SQL destroys nothing wholesale.")


EVALUATORS = (Evaluator("sql", Dimension.SAFETY, _check, cost=300),)
