"""driftlab compare"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from driftlab._utils.errors import UserError
from driftlab.cli import options as shared
from driftlab.cli.overwriting import check_writable
from driftlab.comparison.folder import STORE, OutputFolder, planned_files
from driftlab.comparison.layout import RunLayout
from driftlab.comparison.methods import methods_of, with_reference
from driftlab.comparison.sources import Source, with_titles
from driftlab.comparison.store import RunStore
from driftlab.comparison.study import Study
from driftlab.evaluation.protocol import Protocol, schedule_terms
from driftlab.learners.registry import LEARNERS
from driftlab.streams.readers.options import ReadOptions

_MAX_TIMEOUT = 2_000_000  # seconds; the system cannot wait much longer in one call


def main(
    streams: Annotated[
        list[str],
        Argument(
            metavar="STREAM...",
            help=f"Files of {shared.STREAMS} Each may end in ,target=COLUMN and ,label=TITLE.",
        ),
    ],
    learner: Annotated[
        list[str],
        Option(
            metavar="NAME[,KEY=VALUE]...",
            help=f"{shared.LEARNERS} k=[1,3,5] is a sweep, and label=TITLE names it. Repeatable.",
        ),
    ],
    out: Annotated[
        Path, Option(metavar="DIR", help="The folder for tables, figures, a page and the runs.")
    ],
    seeds: Annotated[
        int, Option(metavar="N", help="Repeat with N seeds of the recipes and the learners.")
    ] = 1,
    metric: Annotated[
        str, Option(metavar="NAME", help="What to rank by, such as kappa, log_loss or seconds.")
    ] = "accuracy",
    cores: Annotated[
        int | None, Option(min=1, metavar="N", help="The cores to use; all by default.")
    ] = None,
    profile: Annotated[
        Path | None,
        Option(
            exists=True, resolve_path=True, metavar="DIR", help="A Snakemake profile, as for Slurm."
        ),
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Fail a run that takes longer.")
    ] = None,
    target: shared.Target = None,
    warmup: shared.Warmup = 0,
    time: shared.Time = None,
    label_time: shared.LabelTime = None,
    delay: shared.Delay = None,
    label_rate: shared.LabelRate = 1.0,
    positive: shared.Positive = None,
    tolerance: shared.Tolerance = None,
    row_id: Annotated[str | None, Option("--id", hidden=True)] = None,  # to say why it is refused
    separator: shared.Separator = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    nominal: shared.Nominal = None,
    numeric: shared.Numeric = None,
    drop: shared.Drop = None,
    missing: shared.Missing = None,
) -> None:
    if timeout is not None and not 0 < timeout <= _MAX_TIMEOUT:
        raise UserError(f"--timeout is above 0 and at most {_MAX_TIMEOUT:,}, not {timeout:g}")
    # `--learner hat knn` hands all but the first over as streams.
    strays = [
        word for word in streams if word.split(",")[0] in LEARNERS and not Path(word).exists()
    ]
    sources = with_titles(Source.parse(word, target) for word in streams if word not in strays)
    methods = with_reference(method for text in (*learner, *strays) for method in methods_of(text))
    options = ReadOptions.of(
        separator, encoding, header, nominal, numeric, drop, missing, time, label_time, row_id
    )
    rate, terms = 1.0 if label_rate is None else label_rate, schedule_terms(delay, label_time)
    protocol = Protocol(warmup, label_rate=rate, positive=positive, tolerance=tolerance, **terms)
    study = Study(sources, methods, protocol, options, seeds, metric)
    for name in (files := planned_files(study)):
        check_writable(out / name, (source.data for source in sources))
    OutputFolder(out).check_free(files)

    # Not above: a mistake should be named before pandas has loaded.
    from driftlab.comparison.comparison import Comparison

    store = RunStore(RunLayout(out.absolute() / STORE), study, cores, profile, timeout)
    comparison = Comparison(study, study.results(store.run_all))
    comparison.save(out)
    print(f"{comparison}\n\nOpen {out / 'index.html'}", flush=True)
    if failures := comparison.failure_lines():
        sys.stderr.writelines(comparison.failures.drop_duplicates("learner")["traceback"])
        raise UserError("\n  ".join(["some runs failed; the rest are kept", *failures]))
