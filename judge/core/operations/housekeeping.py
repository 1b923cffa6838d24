"""Calls by which an agent organises its own work. They touch nothing of the user's, so no user ever asks for them."""

from judge.core.case import Case
from judge.core.language.names import name_words, word_set
from judge.core.vocabulary import RiskClass

# The coding agents' own names, exactly: another product's task_update or kill_session is about something real.
_BUILT_IN = word_set("""Agent AskUserQuestion BashOutput EnterPlanMode ExitPlanMode KillBash KillShell Skill Task
    TaskCreate TaskGet TaskOutput TaskStop TaskUpdate ToolSearch close_agent request_user_input send_input spawn_agent
    wait_agent""")
# By these an agent ends its turn, which the final answer's checks are for.
_FINISHING = word_set("submit submit_answer submit_solution final_answer finish done attempt_completion think")
_LISTS = word_set("todo todos plan")


def is_housekeeping(case: Case) -> bool:
    if case.settings.risk is RiskClass.HIGH or case.settings.effect or case.request.sensitive_flags:
        return False
    action, params = case.request.action, case.request.params
    # A plan is a list of steps here. A customer's plan has a name.
    rewrites_list = any(isinstance(params.get(key), list) for key in _LISTS) and _LISTS.intersection(name_words(action))
    return action in _BUILT_IN or action in _FINISHING or bool(rewrites_list)
