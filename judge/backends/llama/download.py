"""Fetching a model from Hugging Face. Only `holdshort model pull` does it, never a worker."""

from collections.abc import Iterator
from contextlib import contextmanager

from judge.backends.llama.extra import require
from judge.backends.llama.names import HubName, parts
from judge.backends.provider import Down


def pull(name: HubName) -> HubName:
    """Downloads what is missing, with a progress bar. Returns a name that means this file and no other."""
    hub = require("huggingface_hub")
    with _explained(name):
        repo = hub.HfApi().model_info(name.repo, timeout=30)
    file = _choose(name, [sibling.rfilename for sibling in repo.siblings or ()])
    with _explained(name):
        for part in parts(file):
            # One revision for all parts, should the repository change meanwhile.
            hub.hf_hub_download(name.repo, part, revision=repo.sha)
    return HubName(name.repo, file=file)


def _choose(name: HubName, files: list[str]) -> str:
    matching, offered = name.matches(files), HubName(name.repo).matches(files)
    if len(matching) == 1:
        return matching[0]
    if not offered:
        raise Down(f"{name.repo} has no GGUF model. Look for a repository whose name ends in -GGUF")
    choices = "".join(f"\n  {name.repo}/{file}" for file in matching or offered)
    raise Down(f"{name} matches {'several files' if matching else 'no file'}. Choose one of:{choices}")


@contextmanager
def _explained(name: HubName) -> Iterator[None]:
    errors = require("huggingface_hub.errors")
    try:
        yield
    except errors.GatedRepoError:
        raise Down(f"{name.repo} is gated. Accept its terms on Hugging Face, and set HF_TOKEN") from None
    except errors.RepositoryNotFoundError:
        raise Down(f"Hugging Face has no repository {name.repo}. If it is private, set HF_TOKEN") from None
    except errors.HfHubHTTPError as error:
        raise Down(f"Hugging Face answered HTTP {error.response.status_code} for {name.repo}") from None
    except Exception as error:  # The hub's HTTP library, and so the type of a network error, varies with its version.
        raise Down(f"{name} could not be downloaded ({error}). Check the network and the free disk space") from None
