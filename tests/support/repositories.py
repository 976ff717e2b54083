"""A git repository in the working folder, which the developer's own configuration cannot affect."""

import os
import subprocess

_AUTHOR = ("-c", "user.name=Test", "-c", "user.email=test@example.com")


def git(*arguments):
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", *_AUTHOR, *arguments], env=environment, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def commit_all():
    """Commit every file, in a new repository if need be, and return the commit."""
    git("init", "--initial-branch", "main")
    git("add", "--all")
    git("commit", "--allow-empty", "--message", "Change")
    return git("rev-parse", "HEAD")
