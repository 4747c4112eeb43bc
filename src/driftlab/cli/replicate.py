"""driftlab replicate"""

import os
import sys
from pathlib import Path
from typing import NoReturn

from typer import Context

from driftlab._utils import folders
from driftlab.cli.lab import open_lab
from driftlab.comparison.launching import with_cache


def main(context: Context) -> NoReturn:
    is_smoke = context.args[:1] == ["smoke"]
    arguments = context.args[is_smoke:]
    if arguments[:1] == ["lab"]:
        open_lab(["smoke"] if is_smoke else ["full", "smoke", "snapshot"], arguments[1:])
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(folders.PROJECT / "Snakefile")]
    if is_smoke:
        smoke = str(folders.PROJECT / "workflow/config/smoke.yaml")
        # Snakemake reads only the last --configfile, so the user's files join ours.
        at = next((n for n, word in enumerate(arguments) if word.startswith("--configfile")), None)
        if at is None:
            command += ["--configfile", smoke]
        else:
            arguments[at : at + 1] = ["--configfile", smoke, *arguments[at].split("=", 1)[1:]]
    # Snakemake would take anything of this name for its profile.
    if Path("default").exists() and not Path("default/config.yaml").exists():
        command += ["--workflow-profile", str(folders.PROJECT / "profiles/default/config.yaml")]
    command += ["--cores", "all", *arguments]
    os.execve(sys.executable, command, with_cache(os.environ, Path()))
