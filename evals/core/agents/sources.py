"""Noticing that an agent's code has changed, so that runs of the old code are not resumed as the new one's."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from evals.core.files import AgentSpec

_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".go", ".rs", ".rb", ".java", ".kt", ".cs", ".php", ".sh")
_NOT_ITS_OWN = ("node_modules", "site-packages", "__pycache__")
_MOST_FOLDERS = 2000


def code_digest(agent: AgentSpec, folder: Path) -> str:
    """Of the source files under `folder`, and those that the agent's callable or command names."""
    words = [(agent.python or "").rpartition(":")[0], *(agent.command or "").split()]
    named = (folder / word for word in words if word.endswith(_CODE))
    digest = hashlib.sha256()
    for path in (*named, *_sources(folder)):
        with suppress(OSError, ValueError):
            digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()


def _sources(folder: Path) -> Iterator[Path]:
    for parent, folders, files in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_ITS_OWN)
        yield from (Path(parent, name) for name in sorted(files) if name.endswith(_CODE))
