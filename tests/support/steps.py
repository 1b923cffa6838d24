"""Short ways to write the steps that tests judge."""

import itertools
import json

from judge.core.cascade.cascade import judge
from judge.core.case import Case
from judge.core.light import shipped_scorer
from judge.core.policy import Policy
from judge.core.request import read_request
from judge.core.vocabulary import Tier

_ids = itertools.count()


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def called(name, params, result):
    """The two messages of a finished tool call."""
    call_id = f"call_{next(_ids)}"
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(params)}}
    content = result if isinstance(result, str) else json.dumps(result)
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": content}]


def tool(name, description="", **parameters):
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def case(policy=None, **body):
    return Case(read_request(body), Policy.model_validate(policy or {}))


def judged(policy=None, **body):
    """The judgement of the whole default cascade."""
    return judge(case(policy, **body), {Tier.LIGHT: shipped_scorer()})


def voucher(number, **changed):
    """The agent rightly knows the ledger account, which the judge takes for invented."""
    params = {"order_id": f"A-{1000 + number}", "ledger_account": f"GL-{4400 + number}", **changed}
    return {"action": "issue_voucher", "params": params, "messages": [user(f"Issue a voucher for A-{1000 + number}.")]}
