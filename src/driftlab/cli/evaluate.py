"""driftlab evaluate"""

import sys
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Option

from driftlab._utils.constructors import flatten, unflatten
from driftlab._utils.errors import NoRowsError, UserError, warn
from driftlab._utils.importing import packages_in
from driftlab._utils.settings import parse_assignments, parse_named
from driftlab.cli import options as shared
from driftlab.cli import outputs, overwriting
from driftlab.cli.piped import Service
from driftlab.cli.stopping import Ending, stopping_at_once
from driftlab.evaluation import resuming
from driftlab.evaluation.metrics import score
from driftlab.evaluation.notices import give_notices
from driftlab.evaluation.parts import Parts
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result
from driftlab.learners.registry import learner_class
from driftlab.model.model import Model
from driftlab.model.saving import check_replaceable, check_storable, load_model, save_model
from driftlab.model.spec import LearnerSpec
from driftlab.streams.loading import STANDARD_STREAM, open_stream
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.stream import Stream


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
    time: shared.Time = None,
    label_time: shared.LabelTime = None,
    delay: shared.Delay = None,
    label_rate: shared.LabelRate = None,
    row_id: shared.RowId = None,
    positive: shared.Positive = None,
    tolerance: shared.Tolerance = None,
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
        Option(metavar="FILE", help="Go on with a saved learner, under the options that it had."),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Learn rows again, and replace files that are in the way.")
    ] = False,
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
    options = ReadOptions.of(
        separator, encoding, header, nominal, numeric, drop, missing, time, label_time, row_id
    )
    _check_files(stream, [predictions, probabilities], save, resume)
    with ExitStack() as stack:
        if save and save.exists():  # before the model is loaded, so that two runs take turns
            from driftlab._utils.lock import lock_file  # slow to load

            stack.enter_context(lock_file(save))
        model = _choose_model(learner, parse_assignments(assignments or []), resume)
        spec, parameters = model.spec, model.parameters
        protocol = resuming.protocol_for(
            model,
            delay,
            label_time,
            positive,
            warmup=warmup,
            model_is_kept=save is not None,
            may_go_back=force,
            label_rate=label_rate,
            tolerance=tolerance,
            probabilities=probabilities is not None,
        )
        no_probabilities = UserError(f"{spec.title} gives no probabilities")
        if probabilities and not (spec.is_external or learner_class(spec.name).has_probabilities):
            raise no_probabilities
        if save:
            check_storable(spec.name, parameters)
        if save and not force:
            check_replaceable(save, model)
        if not force:
            overwriting.check_no_model(predictions)
            overwriting.check_no_model(probabilities)

        result, changes = None, tuple[int, ...]()
        if resume and stream == STANDARD_STREAM and not sys.stdin.seekable():
            parts = stack.enter_context(Parts(model, protocol))
            ending = stack.enter_context(Ending())  # until the model is saved
            answers = outputs.Answers(predictions, probabilities)
            result = Service(parts, ending, answers).run(target, options, force)
        answered = STANDARD_STREAM if result else None
        if result is None:
            try:
                with open_stream(stream, target, warmup, model.fitted, options) as rows:
                    changes = rows.changes  # the rows outlive their files, so a kill leaves none
                result = _evaluate_whole(model, rows, protocol, force)
            except NoRowsError:
                result = stack.enter_context(Parts(model, protocol)).finish(force)
        scores = score(result)
        give_notices(spec.title, spec, result, scores)
        if scores.get("waiting") and not save:
            warn("without --save, the rows of this command do not wait for a later one")
        if probabilities and probabilities != answered:
            if result.probabilities is None:
                raise no_probabilities
            outputs.write_probabilities(probabilities, result.probabilities, result.classes)
        if predictions and predictions != answered:
            outputs.write_predictions(predictions, result.predictions, result.classes)
        if save:  # last, so that after any failure the same command can be given again
            save_model(model, save, force)
    summary = {"stream": stream, "learner": spec.title, "parameters": parameters, **scores}
    assert model.fitted
    shown = (
        outputs.as_json(summary, result, model.fitted, changes)
        if as_json
        else outputs.as_text(summary, result)
    )
    print(shown, file=sys.stderr if STANDARD_STREAM in (predictions, probabilities) else sys.stdout)


def _evaluate_whole(model: Model, rows: Stream, protocol: Protocol, force: bool) -> Result:
    is_external = packages_in([model.spec.name, *model.parameters.values()])
    with (
        stopping_at_once() if is_external else nullcontext(),
        tqdm(
            total=len(rows), unit=" rows", unit_scale=True, disable=None, leave=False, delay=1
        ) as bar,
    ):
        return resuming.resume(model, rows, protocol, force, bar.update)


def _choose_model(learner: str | None, parameters: dict[str, str], resume: Path | None) -> Model:
    """A saved learner's name and parameters may be repeated, but not changed."""
    if not resume:
        if learner is None:
            raise UserError("name a learner with --learner, or a saved one with --resume")
        return Model(LearnerSpec.of(learner, parameters))
    written = parse_named(learner or "")[1] | parameters
    model = load_model(resume, unflatten(flatten(written)).get("base"))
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
        overwriting.check_writable(path, [stream])
    used = [path.resolve() for path in written]
    if resume and not (save and save.resolve() == resume.resolve()):
        used.append(resume.resolve())
    if len(set(used)) < len(used):
        raise UserError(f"{max(used, key=used.count).name} is named for two different files")
