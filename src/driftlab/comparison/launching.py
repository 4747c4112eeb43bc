"""What Snakemake needs to be told, by the replication and by a study alike."""

import logging
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from platformdirs import user_cache_path

log = logging.getLogger(__name__)


def threads_of(parameters: Mapping[str, Any]) -> int:
    threads = str(parameters.get("threads", parameters.get("base.threads")))
    return max(int(threads), 1) if threads.isdecimal() else 1


def lift_rate_limit(scheduler: Any) -> None:
    """Snakemake's default limit on job starts leaves a timer running for each finished job.

    Hundreds of those timers take half a core, and no option lifts the limit.
    """
    limiter = getattr(scheduler, "job_rate_limiter", None)
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        scheduler.job_rate_limiter = None


def with_cache(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Snakemake does not start without a cache folder. `folder` is where it will work."""
    try:
        TemporaryFile(dir=user_cache_path("snakemake", ensure_exists=True)).close()
    except OSError:
        spare = folder / ".snakemake" / "cache"
        log.warning("%s cannot be written, so %s is the cache", user_cache_path(), spare)
        return {**environment, "XDG_CACHE_HOME": str(spare.absolute())}
    return dict(environment)
