"""A stream that comes in parts. Each is evaluated as it comes, and the results are joined."""

import mmap
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryFile
from typing import Any, Self

import numpy as np

from driftlab._utils.arrays import NO_LABEL, Columns
from driftlab._utils.errors import DriftlabWarning, warn
from driftlab.evaluation import resuming
from driftlab.evaluation.prequential import evaluate
from driftlab.evaluation.probability_metrics import with_probability_scores
from driftlab.evaluation.protocol import Protocol
from driftlab.evaluation.result import Result, count_classes
from driftlab.model.model import Model
from driftlab.streams.readers import remarks
from driftlab.streams.stream import Stream

# Of the first rows, which are kept on disk to tell a table that has been learned before.
_MAX_REMEMBERED_CELLS = 50_000_000
_NAMED_IDS = 5
_COUNT = re.compile(r"(?<=[a-z]): \d+$")  # in a notice, where it is only one part's
_IDS = re.compile(r"(.*) \(([\d,]+)\): (.*)", re.DOTALL)


class Parts:
    """The result's rows wait in temporary files, so that memory does not grow with the stream."""

    def __init__(self, model: Model, protocol: Protocol) -> None:
        self.model, self.protocol = model, protocol
        self.rows = 0
        self._earlier = model.pending.class_counts.copy() if model.pending else None
        self._two_counts, self._seconds = np.zeros(2, np.int64), 0.0
        self._spools: dict[str, _Spool] = {}
        self._service, self._told = Counter[str](), set[str]()
        self._diagnostics, self._ids = list[str](), dict[str, tuple[int, str]]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for spool in self._spools.values():
            spool.file.close()

    @contextmanager
    def noticing_once(self) -> Iterator[None]:
        """For reading and adding a part. One that fails gives no notices."""
        was_disabled, remarks.log.disabled = remarks.log.disabled, True  # it counts a part's rows
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", DriftlabWarning)
                yield
        finally:
            remarks.log.disabled = was_disabled
        for each in caught:
            if (text := _COUNT.sub("", str(each.message))) not in self._told:
                self._told.add(text)
                if each.category is DriftlabWarning:
                    warn(text)
                else:
                    warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)

    def add(self, stream: Stream, is_last: bool = False) -> Result:
        """`stream` was read with the model's current `fitted`. Its own result has no scores."""
        terms = replace(self.protocol, warmup=len(stream), positive=None)
        result = evaluate(self.model, stream, terms, is_last=is_last)
        self._seconds += result.seconds or 0
        self._two_counts += count_classes(result.labels, 2)[:2]
        self._keep_rows(result)
        if result.alarms is not None:
            self._spool("alarms", np.int64).append(self.rows + result.alarms)
        if resuming.remembers(stream, terms):
            features = self._spool("features", float)
            if features.rows * stream.features.shape[1] < _MAX_REMEMBERED_CELLS:
                features.append(stream.features)
                self._spool("given", np.int32).append(stream.labels)
        self._service["waiting"] *= 0
        self._service.update({k: v.item() for k, v in result.tables.get("service", {}).items()})
        self._keep_notices(result.notices)
        self.rows += len(stream)
        return result

    def skip_row(self) -> None:
        """A bad row keeps its place in the result, without a label or a prediction."""
        self.rows += 1

    def finish(self, force: bool, **further_counts: int) -> Result:
        """The joined result. The model now remembers the protocol and the table."""
        model, spools = self.model, self._spools
        assert model.learner
        classes = list(model.learner.schema.classes)
        if "features" in spools:
            (features, first), (labels, second) = spools["features"].map(), spools["given"].map()
            maps = (first, second) if hasattr(mmap, "MADV_DONTNEED") else ()
            stream = Stream(model.learner.schema, features, labels, maps)
            resuming.check_repeats(model, stream, force, can_skip=False)
            model.history.add(stream)
            stream.release()
        resuming.remember_protocol(model, self.protocol)

        def whole(name: str, dtype: Any = np.int16, *shape: int) -> np.ndarray:
            spool = self._spool(name, dtype, *shape)
            spool.pad(self.rows)
            return spool.map()[0]

        tables: dict[str, Columns] = {"baselines": {"guesses": whole("baselines", np.int16, 2)}}
        if model.learner.reports_alarms:
            tables["alarms"] = {"row": np.array(self._spool("alarms", np.int64).map()[0])}
        if "times" in spools:
            tables["times"] = {"time": whole("times")}
        service = dict(self._service) if "given_up" in self._service else {}
        if service := service | further_counts:
            tables["service"] = {name: np.array([count]) for name, count in service.items()}
        terms = resuming.with_positive(self.protocol, classes, self._two_counts, self._earlier)
        result = Result(
            terms, classes, self._seconds, whole("labels"), whole("predictions"), tables
        )
        if self.protocol.probabilities and model.learner.has_probabilities:
            probabilities = whole("probabilities", float, len(classes))
            result = replace(result, probabilities=probabilities, shares=whole("shares", float))
        named = (f"{fault} ({count:,}): {ids}" for fault, (count, ids) in self._ids.items())
        return with_probability_scores(result).with_notices([*self._diagnostics, *named])

    def _spool(self, name: str, dtype: Any, *shape: int) -> "_Spool":
        if name not in self._spools:
            self._spools[name] = _Spool(np.dtype(dtype), shape)
        return self._spools[name]

    def _keep_rows(self, result: Result) -> None:
        columns = {
            "labels": result.labels.astype(np.int16),
            "predictions": result.predictions.astype(np.int16),
            "baselines": result.tables["baselines"]["guesses"],
            "times": result.times,
            "probabilities": result.probabilities,
            "shares": result.shares,
        }
        for name, values in columns.items():
            if values is not None:
                spool = self._spool(name, values.dtype, *values.shape[1:])
                spool.pad(self.rows)
                spool.append(values)

    def _keep_notices(self, notices: list[str]) -> None:
        """Those that name ids are added up. The learner's own are those of the last part."""
        self._diagnostics = []
        for notice in notices:
            if not (match := _IDS.fullmatch(notice)):
                self._diagnostics.append(notice)
                continue
            count, ids = self._ids.get(match[1], (0, ""))
            if not ids.endswith("..."):
                ids += ", " * bool(ids) + (match[3] if count < _NAMED_IDS else "...")
            self._ids[match[1]] = count + int(match[2].replace(",", "")), ids


class _Spool:
    """An array that grows in a temporary file, which no kill can leave behind."""

    def __init__(self, dtype: np.dtype, shape: tuple[int, ...]) -> None:
        self.file = TemporaryFile()  # noqa: SIM115 (`Parts` closes it)
        self.rows, self._dtype, self._shape = 0, dtype, shape

    def append(self, values: np.ndarray) -> None:
        if self.rows and values.shape[1:] != self._shape:
            self._widen(values.shape[1])
        self.file.write(values.astype(self._dtype, copy=False).tobytes())
        self.rows, self._shape = self.rows + len(values), values.shape[1:]

    def pad(self, rows: int) -> None:
        if rows > self.rows:
            blank = {"i": NO_LABEL, "f": np.nan, "M": "NaT"}[self._dtype.kind]
            self.append(np.full((rows - self.rows, *self._shape), blank, self._dtype))

    def map(self) -> tuple[np.ndarray, Any]:
        self.file.flush()
        content = mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ) if self.rows else b""
        return np.frombuffer(content, self._dtype).reshape(self.rows, *self._shape), content

    def _widen(self, classes: int) -> None:
        """A new class had the probability 0, in the rows that had any."""
        (width,), narrow, self.file = self._shape, self.file, TemporaryFile()  # noqa: SIM115
        with narrow:
            narrow.seek(0)
            while content := narrow.read(1000 * width * self._dtype.itemsize):
                rows = np.frombuffer(content, self._dtype).reshape(-1, width)
                zeros = np.repeat(0 * rows[:, :1], classes - width, axis=1)
                self.file.write(np.hstack([rows, zeros]).tobytes())
