"""The light tier: a small trained model over evidence that holdshort computes."""

import json
from functools import cache
from importlib.resources import files

from judge.core.light.scorer import Scorer

__all__ = ["Scorer", "shipped_scorer"]


@cache
def shipped_scorer() -> Scorer:
    return Scorer.from_json(json.loads(files(__name__).joinpath("model.json").read_bytes()))
