"""The command line."""

import gc
import json
import logging
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer import Argument, Option

from driftlab._utils.errors import DriftlabWarning, UserError, described
from driftlab.cli.step import Steps
from driftlab.streams.readers.options import ReadOptions

app = typer.Typer(
    help="Stream classifiers for concept drift, and the replication of two papers.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


_STREAMS = (
    "CSV, ARFF, LIBSVM or Parquet; - for standard input; "
    "a data set such as electricity; or a recipe such as sea,rows=20000,seed=3."
)
_LEARNERS = "One of `driftlab learners`, or the import path of a River or scikit-learn classifier."

Target = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The label's column; the last by default. Without a header they are 1, 2, ...",
    ),
]
Separator = Annotated[
    str | None,
    Option(metavar="MARK", help="One character, or tab or space. Guessed by default."),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Such as shift-jis. UTF-8, UTF-16 and Latin-1 are recognised."),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row holds names. Guessed by default."),
]
Nominal = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Take it as unordered values. Repeatable.")
]
Numeric = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Read it as numbers. Repeatable.")
]
Drop = Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave it out. Repeatable.")]
Missing = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="What marks a gap. Words replace ?, NA and the like. Repeatable."),
]
Warmup = Annotated[int, Option(min=0, metavar="N", help="Leave the first N rows unscored.")]
Delay = Annotated[int, Option(min=0, metavar="N", help="Each label arrives N rows late.")]
LabelRate = Annotated[
    float,
    Option(
        min=0, max=1, metavar="P", help="Learn from a seeded share of the rows; score them all."
    ),
]


@app.command()
def evaluate(
    stream: Annotated[str, Argument(metavar="STREAM", help=f"A file of {_STREAMS}")],
    learner: Annotated[str | None, Option(metavar="NAME", help=_LEARNERS)] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A parameter of the learner. Repeatable."),
    ] = None,
    target: Target = None,
    warmup: Warmup = 0,
    delay: Delay = 0,
    label_rate: LabelRate = 1.0,
    predictions: Annotated[
        str | None,
        Option(
            metavar="FILE", help="Write one predicted label for each row; - for standard output."
        ),
    ] = None,
    probabilities: Annotated[
        str | None,
        Option(metavar="FILE", help="Write each row's probabilities as CSV, and score them."),
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Save the trained learner.")] = None,
    resume: Annotated[
        Path | None,
        Option(metavar="FILE", help="Go on with a saved learner, in place of --learner."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the scores as one JSON object.")] = False,
    separator: Separator = None,
    encoding: Encoding = None,
    header: Header = None,
    nominal: Nominal = None,
    numeric: Numeric = None,
    drop: Drop = None,
    missing: Missing = None,
) -> None:
    """Test, then train, a learner on each row of a stream, and print its scores."""
    from driftlab.cli import evaluate as command
    from driftlab.evaluation.protocol import Protocol

    conditions = Protocol(warmup, delay, label_rate)
    files = command.Files(predictions, probabilities, save, resume)
    reading = ReadOptions.of(separator, encoding, header, nominal, numeric, drop, missing)
    scores = command.evaluate(
        stream, learner, assignments or [], target, conditions, files, reading
    )
    shown = command.as_json(scores) if as_json else command.as_text(scores)
    print(shown, file=sys.stderr if files.takes_standard_output else sys.stdout)


@app.command()
def inspect(
    file: Annotated[str, Argument(metavar="FILE", help=f"A file of {_STREAMS}")],
    target: Target = None,
    as_json: Annotated[bool, Option("--json", help="Print it as one JSON object.")] = False,
    separator: Separator = None,
    encoding: Encoding = None,
    header: Header = None,
    nominal: Nominal = None,
    numeric: Numeric = None,
    drop: Drop = None,
    missing: Missing = None,
) -> None:
    """Show how a file is read: its format, each column's kind, and what is left out and why."""
    from driftlab.cli import inspect as command

    reading = ReadOptions.of(separator, encoding, header, nominal, numeric, drop, missing)
    found = command.inspect(file, target, reading)
    print(json.dumps(found) if as_json else command.as_text(found))


@app.command()
def compare(
    streams: Annotated[
        list[str],
        Argument(
            metavar="STREAM...",
            help=f"Files of {_STREAMS} Each may be followed by ,target=COLUMN and ,label=TITLE.",
        ),
    ],
    learner: Annotated[
        list[str],
        Option(
            metavar="NAME[,KEY=VALUE]...",
            help=f"{_LEARNERS} k=[1,3,5] is a sweep, and label=TITLE names it. Repeatable.",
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
    target: Target = None,
    warmup: Warmup = 0,
    delay: Delay = 0,
    label_rate: LabelRate = 1.0,
    separator: Separator = None,
    encoding: Encoding = None,
    header: Header = None,
    nominal: Nominal = None,
    numeric: Numeric = None,
    drop: Drop = None,
    missing: Missing = None,
) -> None:
    """Run several learners, and the previous label, on several streams."""
    from driftlab.cli import compare as command
    from driftlab.evaluation.protocol import Protocol

    reading = ReadOptions.of(separator, encoding, header, nominal, numeric, drop, missing)
    conditions = Protocol(warmup, delay, label_rate)
    study = command.study_of(streams, learner, target, conditions, reading, seeds, metric)
    command.compare(study, out, cores, profile)


@app.command()
def generate(
    recipe: Annotated[
        str,
        Argument(
            metavar="RECIPE",
            help="NAME,KEY=VALUE,... of sea, agrawal, led, rbf, hyperplane, or a paper's stream.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="Ends in .csv, .arff or .parquet.")],
) -> None:
    """Write a synthetic stream to a file."""
    from driftlab.cli import generate as command

    print(command.generate(recipe, out))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def replicate(context: typer.Context) -> None:
    """Run the replication in the current folder: driftlab replicate [smoke] [lab] [ARGS]"""
    from driftlab.cli import replicate as command

    command.replicate(context.args)


@app.command()
def learners() -> None:
    """List the learners with their parameters and defaults."""
    from driftlab.cli.learners import describe_learners

    print(describe_learners())


app.add_typer(
    typer.Typer(cls=Steps, no_args_is_help=True),
    name="step",
    help="The commands that the workflow's rules call. They change with the rules.",
)


def main() -> None:
    # Labels are printed, and the locale may not have their letters.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    run_with_plain_errors(lambda: app(prog_name="driftlab"))


def run_with_plain_errors(program: Callable[[], object]) -> None:
    """Show its log, and end with one line if the user can put the fault right."""
    # Importing and compiling make many objects and little garbage.
    gc.set_threshold(100_000)
    log = logging.getLogger("driftlab")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("driftlab: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", DriftlabWarning)  # two files may have the same fault
    try:
        program()
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(described(error))
    except MemoryError:
        _fail("there is not enough memory for this stream with these parameters")
    finally:
        gc.freeze()  # spares a last collection, which takes longer than a short run


def _show_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
) -> None:
    if category is DriftlabWarning:
        logging.getLogger("driftlab").warning("%s", message)
    else:
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))


def _fail(message: str) -> NoReturn:
    logging.getLogger("driftlab").error("error: %s", message)
    sys.exit(1)
