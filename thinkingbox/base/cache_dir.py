"""Where thinkingbox keeps the files that it can rebuild."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_root() -> Path:
    return Path(os.environ.get("THINKINGBOX_CACHE") or user_cache_path("thinkingbox"))
