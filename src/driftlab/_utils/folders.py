"""Where driftlab finds its own files and keeps its caches."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parents[1]
_IN_CHECKOUT = not (_PACKAGE / "bundle").is_dir()

# The folder that holds data/: the checkout, or the copy that a wheel carries.
PROJECT = _PACKAGE.parents[1] if _IN_CHECKOUT else _PACKAGE / "bundle"


def cache() -> Path:
    return Path(os.environ.get("DRIFTLAB_CACHE") or user_cache_path("driftlab"))


def downloads() -> Path:
    default = PROJECT / "data" / "downloads" if _IN_CHECKOUT else cache() / "downloads"
    return Path(os.environ.get("DRIFTLAB_DOWNLOADS") or default)
