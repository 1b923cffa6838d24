"""The models that this process holds in memory: at most one for each tier.

Memory is freed when the last reference goes, so a call in progress finishes on the model it started with.
"""

import threading
from collections.abc import Iterable
from weakref import WeakValueDictionary

from judge.backends.llama.engine import Engine
from judge.backends.llama.files import ModelFile
from judge.backends.llama.weights import Weights
from judge.core.policy.judges import LanguageModel

_loading = threading.Lock()
# By the class of the settings, which is one for each tier. With an engine of its own, a tier keeps its prompt prefix.
_engines: dict[type[LanguageModel], tuple[object, Engine]] = {}
_weights: WeakValueDictionary[tuple[ModelFile, int], Weights] = WeakValueDictionary()


def engine(settings: LanguageModel, file: ModelFile) -> Engine:
    tier, wanted = type(settings), (file, settings.gpu_layers, settings.context_tokens, settings.threads)
    if ready := _ready(tier, wanted):
        return ready
    with _loading:
        if ready := _ready(tier, wanted):
            return ready
        weights = _weights.get((file, settings.gpu_layers))
        # The old model goes first, as there may not be room for both.
        _engines.pop(tier, None)
        if weights is None:
            weights = _weights[file, settings.gpu_layers] = Weights(file.path, settings.gpu_layers)
        ready = Engine(weights, settings.context_tokens, settings.threads)
        _engines[tier] = (wanted, ready)
        return ready


def release_unused(in_use: Iterable[LanguageModel]) -> None:
    """Frees the model of each tier that is no longer local, given all of a policy's language models."""
    for tier in set(_engines) - {type(settings) for settings in in_use if settings.type == "llama"}:
        _engines.pop(tier, None)


def _ready(tier: type[LanguageModel], wanted: object) -> Engine | None:
    held = _engines.get(tier)
    return held[1] if held and held[0] == wanted else None
