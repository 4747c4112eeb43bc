import atexit
import os
import sys
from functools import partial
from pathlib import Path

from driftlab.errors import UserError, described
from driftlab.pipeline.config import check_config
from driftlab.pipeline.lock import claim
from driftlab.pipeline.orders import place_orders
from driftlab.pipeline.plan import EVERY_RUN, Plan
from driftlab.pipeline.report_target import REPORT

PROJECT = Path(workflow.basedir)
ENVIRONMENT = str(PROJECT / "environment.yml")
CATEGORIES = {"syncstream": "SyncStream", "ca": "Cellular automata", REPORT: "Verdicts"}

# Every rule is one call of the command line. pipefail keeps its exit status through tee.
JOB = "driftlab job {input.order:q} {output:q} 2>&1 | tee {log:q}"

# The jobs use Snakemake's own Python, whether or not its environment is activated.
os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))


def reported(target):
    """A target's outputs, with those that a reader opens marked for `snakemake --report`."""
    caption, category = str(PROJECT / "workflow/report/caption.rst"), target.split("_")[0]
    mark = partial(report, caption=caption, category=CATEGORIES.get(category, "Your streams"))
    shown = (".png", ".csv", ".html")
    return [mark(path) if path.endswith(shown) else path for path in plan.outputs(target)]


def print_missing_streams():
    if notes := plan.missing_streams():
        print("\nNot run, for want of data:", *notes, sep="\n\n", file=sys.stderr)


try:
    check_config(config, PROJECT / "workflow" / "config" / "schema.yaml")
    plan = Plan(config, PROJECT)
    layout = plan.layout
    if workflow.is_main_process:
        claim(layout.root)
        place_orders(plan)
        # Unlike onsuccess, this also speaks when there was nothing to do.
        atexit.register(print_missing_streams)
except (UserError, OSError) as error:
    cause = described(error) if isinstance(error, OSError) else error
    print(f"driftlab: error: {cause}", file=sys.stderr)
    sys.exit(1)


onstart:
    # Under its default limit on starts, every finished job leaves Snakemake a timer that fires
    # each second for good. Hundreds of them take half a core, and no option lifts the limit.
    limiter = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


wildcard_constraints:
    stream=r"[\w.-]+",
    method=r"[\w.-]+",
    batch=r"[\w.-]+",
    group=r"\w+",
