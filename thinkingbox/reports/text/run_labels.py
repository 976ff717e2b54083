"""How reports name a run and its git commit."""

from thinkingbox.base.records.plan import GitState


def git_label(git: GitState) -> str:
    """Return a text such as `3fa9c2e on main, with uncommitted changes`."""
    label = git.commit[:7]
    if git.branch:
        label += f" on {git.branch}"
    return f"{label}, with uncommitted changes" if git.dirty else label


def identity_lines(name: str | None, git: GitState | None) -> list[str]:
    """Return one line with the run's name and commit, or no line if it has neither."""
    parts = []
    if name:
        parts.append(f"Name: {name}.")
    if git:
        parts.append(f"Commit: {git_label(git)}.")
    return [" ".join(parts)] if parts else []
