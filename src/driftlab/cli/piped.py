"""A saved model in service: the lines of a pipe are answered as they come."""

import gc
import logging
import os
import sys
from importlib import import_module
from tempfile import TemporaryFile

import numpy as np

from driftlab._utils.errors import UserError
from driftlab.cli.outputs import Answers
from driftlab.cli.stopping import Ending
from driftlab.evaluation.parts import Parts
from driftlab.evaluation.prequential import evaluate
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result, find_class
from driftlab.model.model import Model
from driftlab.model.spec import LearnerSpec
from driftlab.streams.readers.lines import LineReader, Lines, Row, choose_reader, is_text
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.stream import Stream

_MAX_BYTES = 1 << 17  # of a part

log = logging.getLogger(__name__)


class Service:
    def __init__(self, parts: Parts, ending: Ending, answers: Answers) -> None:
        self._parts, self._ending, self._answers = parts, ending, answers
        self._refused = 0

    def run(self, target: str | None, options: ReadOptions, force: bool) -> Result | None:
        """None if the input has to be read whole. All of it is then still on standard input."""
        parts, fitted = self._parts, self._parts.model.fitted
        assert fitted
        self._get_ready()
        source, start, lines, reader = Lines(options.encoding), b"", list[str](), None
        while (content := self._ending.read(_MAX_BYTES)) is not None:
            lines += source.feed(content)
            if reader is None:
                start += content
                try:
                    if is_text(start, options.encoding):
                        reader = choose_reader(lines, target, options, fitted)
                except EOFError:
                    if content:
                        continue
                if reader is None:
                    self._ending.restore()
                    _put_back(start)
                    return None
                if parts.protocol.positive is not None:  # now, and not after days
                    find_class(parts.protocol.positive, fitted.schema.classes)
            self._serve(reader, reader.split(lines, is_last=not content))
            if not content:
                break
            lines = []
        if reader and content is None:
            self._serve(reader, reader.split([], is_last=True))
        if source.unfinished:
            log.warning("the stream was ended in the middle of a line, which is left out")
        if 0 < parts.rows == self._refused:
            raise UserError("standard input: there is no row that could be used")
        return parts.finish(force, refused=self._refused)

    def _serve(self, reader: LineReader, rows: list[Row]) -> None:
        """Rows that fail together are halved, until the bad ones stand alone."""
        parts, fitted = self._parts, self._parts.model.fitted
        assert fitted
        if not rows:
            return
        try:
            with parts.noticing_once():
                result = parts.add(reader.read(rows, fitted))
        except UserError as error:
            if parts.model.fitted is not fitted:  # the rows are sound, and the learner has failed
                raise
            if len(rows) == 1:
                self._refuse(reader, rows[0][0], error)
                return
        else:
            self._tell(result)
            return
        self._serve(reader, rows[: len(rows) // 2])
        self._serve(reader, rows[len(rows) // 2 :])

    def _refuse(self, reader: LineReader, line: int, error: UserError) -> None:
        if self._parts.rows == self._refused and reader.is_about_all(error):
            raise UserError(f"standard input: {error}") from error
        log.warning("refused: %s%s", f"line {line}: " * (not str(error).startswith("line ")), error)
        self._parts.skip_row()
        self._refused += 1
        self._tell(None)

    def _tell(self, result: Result | None) -> None:
        assert self._parts.model.fitted
        try:
            self._answers.give(self._parts.model.fitted.schema.classes, result)
        except BrokenPipeError:
            log.warning("standard output is closed, which ends the stream")
            self._ending.is_asked = True
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), sys.stdout.fileno())

    def _get_ready(self) -> None:
        """Compile and import now whatever the first line would wait for."""
        model = self._parts.model
        assert model.learner and model.fitted
        model.learner.compile()
        if model.pending:  # a loaded table has no free slot, and growing copies all of it
            model.pending.remove(model.pending.add(rows=model.fitted.latest[None]))
        import_module("dateutil.parser")
        row = Stream.of(model.fitted.schema, model.fitted.latest[None], np.zeros(1))
        for _ in range(2):  # the second finds the thread pools anew, after the first's imports
            terms = Protocol(delay=1, label_rate=0.5, probabilities=True)
            evaluate(Model(LearnerSpec.of("majority")), row, terms)
        gc.freeze()  # a collection of all that was imported takes longer than an answer may


def _put_back(start: bytes) -> None:
    """Make standard input a file of all its content, as if it had been redirected."""
    if start:
        log.info("standard input does not begin with a header or a row, so it is read whole")
    with TemporaryFile() as file:
        file.write(start)
        # A buffered read goes on waiting for more, even if a signal has come in between.
        while content := os.read(sys.stdin.fileno(), 1 << 16):
            file.write(content)
        file.seek(0)
        os.dup2(file.fileno(), sys.stdin.fileno())
