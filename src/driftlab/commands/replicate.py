"""driftlab replicate"""

import logging
import os
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import NoReturn

from platformdirs import user_cache_path

from driftlab import folders
from driftlab.commands.lab import open_lab

log = logging.getLogger(__name__)


def replicate(arguments: list[str]) -> NoReturn:
    """Become Snakemake, with the packaged workflow, in the current folder."""
    is_smoke = arguments[:1] == ["smoke"]
    arguments = arguments[is_smoke:]
    if arguments[:1] == ["lab"]:
        open_lab(["smoke"] if is_smoke else ["full", "smoke", "snapshot"], arguments[1:])
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(folders.PROJECT / "Snakefile")]
    if is_smoke:
        smoke = str(folders.PROJECT / "workflow/config/smoke.yaml")
        # Snakemake heeds only the last --configfile, so the user's files join ours.
        at = next((n for n, word in enumerate(arguments) if word.startswith("--configfile")), None)
        if at is None:
            command += ["--configfile", smoke]
        else:
            arguments[at : at + 1] = ["--configfile", smoke, *arguments[at].split("=", 1)[1:]]
    # Snakemake would take anything of this name for its profile.
    if Path("default").exists() and not Path("default/config.yaml").exists():
        command += ["--workflow-profile", str(folders.PROJECT / "profiles/default/config.yaml")]
    _provide_cache()
    os.execv(sys.executable, [*command, "--cores", "all", *arguments])


def _provide_cache() -> None:
    """Snakemake does not start without a cache folder."""
    try:
        TemporaryFile(dir=user_cache_path("snakemake", ensure_exists=True)).close()
    except OSError:
        spare = Path(".snakemake", "cache")
        log.warning("%s cannot be written, so %s is the cache", user_cache_path(), spare)
        os.environ["XDG_CACHE_HOME"] = str(spare.absolute())
