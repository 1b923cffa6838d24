"""The packages of the extra `local`, which most installs do not have."""

import importlib
from typing import Any

from judge.backends.provider import Down


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise Down('the extra `local` is not installed. In a clone of holdshort, run: pip install ".[local]"') from None
    except (OSError, RuntimeError) as error:
        raise Down(f"{module} is installed but cannot be loaded ({error})") from None
