"""Pulls and pushes datasets on the Hugging Face Hub. `huggingface_hub` caches downloads, and uses them offline."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import httpx2
from huggingface_hub import HfApi, errors, get_token
from huggingface_hub.utils.tqdm import disable_progress_bars

from thinkingbox.base.errors import InputError
from thinkingbox.suites.dataset import layout

SCHEME = "hf://"
_LOG_IN = "log in with `hf auth login`, or set HF_TOKEN"


@dataclass(frozen=True)
class Repo:
    id: str
    revision: str | None = None

    @classmethod
    def named(cls, text: str) -> Self:
        """Parse `OWNER/NAME[@REVISION]`, with an optional prefix `hf://` or `hf://datasets/`."""
        name, at, revision = text.removeprefix(SCHEME).partition("@")
        parts = name.strip("/").split("/")
        if len(parts) == 3 and parts[0] == "datasets":
            parts = parts[1:]
        if len(parts) != 2 or not all(parts) or (at and not revision):
            raise InputError(f"A dataset on the Hub is named OWNER/NAME or OWNER/NAME@REVISION, and not {text!r}.")
        return cls("/".join(parts), revision or None)

    def __str__(self) -> str:
        return SCHEME + self.id + (f"@{self.revision}" if self.revision else "")


def pull(repo: Repo) -> Path:
    """Download a dataset and return its folder, which is named after the commit."""
    with _explaining_errors(repo), disable_progress_bars():
        found = HfApi().snapshot_download(
            repo.id, repo_type="dataset", revision=repo.revision, allow_patterns=layout.FILES
        )
    return Path(found)


def require_login() -> None:
    if get_token() is None:
        raise InputError(f"Pushing needs a token that may write: {_LOG_IN}.")


def push(folder: Path, repo: Repo, *, public: bool) -> Repo:
    """Upload a dataset and return the new commit. The commit removes the configs' Parquet files that the folder lacks."""
    api = HfApi()
    with _explaining_errors(repo, writing=True), disable_progress_bars():
        api.create_repo(repo.id, repo_type="dataset", private=not public, exist_ok=True)
        if not public and not api.dataset_info(repo.id).private:
            raise InputError(f"{repo.id} is public. Add --public to publish the tasks there, or name a new repository.")
        present = api.list_repo_files(repo.id, repo_type="dataset", revision=repo.revision)
        if layout.MANIFEST not in present and any(not name.startswith(".") and name != layout.CARD for name in present):
            raise InputError(f"{repo} holds something other than a thinkingbox dataset. Name a new repository.")
        commit = api.upload_folder(
            repo_id=repo.id,
            repo_type="dataset",
            revision=repo.revision,
            folder_path=folder,
            allow_patterns=layout.FILES,
            delete_patterns=layout.FILES,
            commit_message="Upload a thinkingbox dataset",
        )
    return Repo(repo.id, commit.oid)


@contextmanager
def _explaining_errors(repo: Repo, *, writing: bool = False) -> Iterator[None]:
    """Turn the library's errors into an `InputError` that says what to do."""
    try:
        yield
    except errors.HFValidationError as error:
        raise InputError(str(error)) from None
    except (OSError, httpx2.HTTPError) as error:
        cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__ else error
        raise InputError(_why(repo, cause, writing)) from None
    except RuntimeError as error:  # This is how the library reports a large file that failed to upload.
        if not writing:
            raise
        raise InputError(_why(repo, error.__cause__ or error, writing)) from None


def _why(repo: Repo, error: BaseException, writing: bool) -> str:
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    if isinstance(error, errors.GatedRepoError):
        return f"{repo.id} is gated. Ask for access on its page on the Hub, and {_LOG_IN}."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{repo.id} has no revision {repo.revision!r}."
    if writing and status in (401, 403):
        return f"The Hub does not let you write to {repo.id}. With a token that may, {_LOG_IN}."
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"The Hub has no dataset {repo.id} that you can see. If it is private, {_LOG_IN}."
    if status == 401:
        return f"The Hub does not accept your token: {_LOG_IN}."
    if isinstance(error, errors.OfflineModeIsEnabled | httpx2.TransportError):
        why = "HF_HUB_OFFLINE is set" if isinstance(error, errors.OfflineModeIsEnabled) else str(error) or "no answer"
        return f"The Hub cannot be reached ({why})" + ("." if writing else f", and {repo} has not been pulled.")
    return f"Cannot {'push to' if writing else 'pull'} {repo}: {error}"
