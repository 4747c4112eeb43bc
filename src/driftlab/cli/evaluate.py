"""driftlab evaluate"""

import sys
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Option

from driftlab._utils.errors import UserError
from driftlab._utils.settings import parse_assignments
from driftlab.cli import options as shared
from driftlab.cli import outputs
from driftlab.evaluation.metrics import score
from driftlab.evaluation.notices import give_notices
from driftlab.evaluation.prequential import evaluate
from driftlab.evaluation.protocol import Protocol
from driftlab.learners.registry import learner_class
from driftlab.model.model import Model
from driftlab.model.saving import check_storable, load_model, save_model
from driftlab.model.spec import LearnerSpec
from driftlab.streams.loading import STANDARD_STREAM, open_stream
from driftlab.streams.readers.options import ReadOptions


def main(
    stream: Annotated[str, Argument(metavar="STREAM", help=f"A file of {shared.STREAMS}")],
    learner: Annotated[
        str | None, Option(metavar="NAME[,KEY=VALUE]...", help=shared.LEARNERS)
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A parameter of the learner. Repeatable."),
    ] = None,
    target: shared.Target = None,
    warmup: shared.Warmup = 0,
    delay: shared.Delay = 0,
    label_rate: shared.LabelRate = 1.0,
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
    as_json: shared.AsJson = False,
    separator: shared.Separator = None,
    encoding: shared.Encoding = None,
    header: shared.Header = None,
    nominal: shared.Nominal = None,
    numeric: shared.Numeric = None,
    drop: shared.Drop = None,
    missing: shared.Missing = None,
) -> None:
    # Whatever can be refused without the stream is refused before it is read.
    protocol = Protocol(warmup, delay, label_rate, probabilities=probabilities is not None)
    options = ReadOptions.of(separator, encoding, header, nominal, numeric, drop, missing)
    model = _choose_model(learner, parse_assignments(assignments or []), resume)
    spec, parameters = model.spec, model.parameters
    _check_files(stream, [predictions, probabilities], save, resume)
    if save:
        check_storable(spec.name, parameters)
    no_probabilities = UserError(f"{spec.title} gives no probabilities")
    if probabilities and not (spec.is_external or learner_class(spec.name).has_probabilities):
        raise no_probabilities

    with (
        open_stream(stream, target, warmup, model.fitted, options) as rows,
        tqdm(
            total=len(rows), unit=" rows", unit_scale=True, disable=None, leave=False, delay=1
        ) as bar,
    ):
        result = evaluate(model, rows, protocol, bar.update)
    scores = score(result)
    give_notices(spec.title, spec, result, scores)
    if probabilities:
        if result.probabilities is None:
            raise no_probabilities
        outputs.write_probabilities(probabilities, result.probabilities, result.classes)
    if predictions:
        outputs.write_predictions(predictions, result.predictions, result.classes)
    if save:  # last, so that after any failure the same command can be given again
        save_model(model, save)
    summary = {"stream": stream, "learner": spec.title, "parameters": parameters, **scores}
    shown = outputs.as_json(summary, result, rows) if as_json else outputs.as_text(summary, result)
    print(shown, file=sys.stderr if STANDARD_STREAM in (predictions, probabilities) else sys.stdout)


def _choose_model(learner: str | None, parameters: dict[str, str], resume: Path | None) -> Model:
    """A saved learner's name and parameters may be repeated, but not changed."""
    if not resume:
        if learner is None:
            raise UserError("name a learner with --learner, or a saved one with --resume")
        return Model(LearnerSpec.of(learner, parameters))
    model = load_model(resume)
    asked, saved = LearnerSpec.of(learner or model.spec.name, parameters), model.parameters
    if asked.name != model.spec.name:
        raise UserError(f"the saved learner is {model.spec.name}, not {asked.name}")
    for key, value in LearnerSpec(asked.name, saved | asked.parameters).arguments().items():
        if value != saved[key]:
            raise UserError(f"the saved learner has {key}={saved[key]}, which cannot be changed")
    return model


def _check_files(
    stream: str, by_row: list[str | None], save: Path | None, resume: Path | None
) -> None:
    if by_row.count(STANDARD_STREAM) > 1:
        raise UserError("standard output can take the predictions or the probabilities, not both")
    written = [
        Path(path) for path in (*by_row, save) if path is not None and path != STANDARD_STREAM
    ]
    for path in written:
        shared.check_writable(path, [stream])
    used = [path.resolve() for path in written]
    if resume and not (save and save.resolve() == resume.resolve()):
        used.append(resume.resolve())
    if len(set(used)) < len(used):
        raise UserError(f"{max(used, key=used.count).name} is named for two different files")
