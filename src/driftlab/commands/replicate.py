"""driftlab replicate"""

import os
import sys
from pathlib import Path
from typing import NoReturn

from driftlab import folders


def replicate(arguments: list[str]) -> NoReturn:
    """Become Snakemake, with the packaged workflow, in the current folder."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(folders.PROJECT / "Snakefile")]
    if arguments[:1] == ["smoke"]:
        smoke, arguments = str(folders.PROJECT / "workflow/config/smoke.yaml"), arguments[1:]
        # Snakemake heeds only the last --configfile, so the user's files join ours.
        at = next((n for n, word in enumerate(arguments) if word.startswith("--configfile")), None)
        if at is None:
            command += ["--configfile", smoke]
        else:
            arguments[at : at + 1] = ["--configfile", smoke, *arguments[at].split("=", 1)[1:]]
    # The jobs call this same program, whether or not its environment is activated.
    os.environ["PATH"] = os.pathsep.join(
        [str(Path(sys.argv[0]).absolute().parent), *os.get_exec_path()]
    )
    os.execv(sys.executable, [*command, "--cores", "all", *arguments])
