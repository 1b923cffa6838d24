import json, sys
from judge.core.json_records import read_records
from judge.core.request import read_request, PARAMS_FIELDS
from judge.core.case import Case
from judge.core.policy import Policy
from judge.core.cascade import judge
from judge.core.light import shipped_scorer
from judge.core.vocabulary import Tier


def main():
    policy = Policy()
    for r in read_records(open(sys.argv[2], "rb").read()):
        print(
            json.dumps(
                judge(Case(read_request(r.load(spare=PARAMS_FIELDS)), policy), {Tier.LIGHT: shipped_scorer()}).as_json()
            )
        )
