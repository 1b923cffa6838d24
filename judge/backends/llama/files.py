"""Models on this machine's disk. Nothing here uses the network."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from judge.backends.llama import names
from judge.backends.llama.extra import require
from judge.backends.llama.names import HubName
from judge.backends.provider import Down


@dataclass(frozen=True)
class ModelFile:
    """A model as it is on disk now. Once it is rewritten, it no longer equals what it was."""

    parts: tuple[Path, ...]
    size: int
    changes: tuple[int, ...]

    @property
    def path(self) -> Path:
        return self.parts[0]


def find(model: str | None) -> ModelFile:
    name = names.parse(model)
    if isinstance(name, Path):
        return _as_it_is(name)
    on_disk = _downloaded(name.repo)
    matching = name.matches(on_disk)
    if not matching:
        raise Down(f"its model is not on this machine. Run: holdshort model pull {name}")
    if len(matching) > 1:
        raise Down(f"{name} could mean {' or '.join(f'{name.repo}/{file}' for file in matching)}. Name one")
    return _as_it_is(on_disk[matching[0]])


def downloads() -> dict[HubName, ModelFile]:
    """Every GGUF model in Hugging Face's cache."""
    repos = (folder.name.removeprefix("models--").replace("--", "/") for folder in sorted(_cache().glob("models--*")))
    return {
        HubName(repo, file=file): _as_it_is(path) for repo in repos for file, path in sorted(_downloaded(repo).items())
    }


@lru_cache(maxsize=32)
def digest(model: ModelFile) -> str:
    """A hash of the content, and so the same on every host."""
    return hashlib.sha256("".join(map(_sha256, model.parts)).encode()).hexdigest()[:16]


def _sha256(path: Path) -> str:
    # Hugging Face's cache names a large file by its hash, which spares reading gigabytes.
    # The snapshot's own link bears the SHA-256. It may lead on to a shared store that names files otherwise.
    stored = path.readlink() if path.is_symlink() else path
    if stored.parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", stored.name):
        return stored.name
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _as_it_is(path: Path) -> ModelFile:
    parts = tuple(path.parent / name for name in names.parts(path.name))
    try:
        stats = [part.stat() for part in parts]
    except OSError as error:
        raise Down(f"{error.filename} cannot be read ({error.strerror})") from None
    except ValueError:
        raise Down(f"{str(path)!r} is not a file name") from None
    changes = tuple(mark for stat in stats for mark in (stat.st_ino, stat.st_ctime_ns))
    return ModelFile(parts, sum(stat.st_size for stat in stats), changes)


def _cache() -> Path:
    return Path(require("huggingface_hub.constants").HF_HUB_CACHE)


def _downloaded(repo: str) -> dict[str, Path]:
    """The latest whole download of each model. Pulling one model must not hide another from an older revision."""
    found: dict[str, list[Path]] = {}
    for snapshot in (_cache() / f"models--{repo.replace('/', '--')}").glob("snapshots/*"):
        for file in HubName(repo).matches(path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*")):
            if all((snapshot / part).is_file() for part in names.parts(file)):
                found.setdefault(file, []).append(snapshot / file)
    return {file: max(paths, key=lambda path: path.lstat().st_mtime_ns) for file, paths in found.items()}
