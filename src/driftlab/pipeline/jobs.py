"""Carrying out the orders that `orders` places. Each job imports only what it needs."""

import json
import logging
from pathlib import Path

from driftlab import atomic
from driftlab.errors import UserError
from driftlab.pipeline.layout import MISSING_NOTE, Layout, Order
from driftlab.pipeline.usage import Usage

log = logging.getLogger(__name__)


def carry_out(order_file: Path, output: Path) -> None:
    order = json.loads(order_file.read_bytes())
    _JOBS[order["job"]](order, Layout(Path(order["results"])), output)
    log.info("%s", Usage.so_far())


def _retrieve(order: Order, _layout: Layout, output: Path) -> None:
    from driftlab.streams.loading import prepare_data_set
    from driftlab.streams.retrieval import Search, UnavailableError

    mirrors = tuple(map(Path, order["mirrors"]))
    search = Search(tuple(order["sources"]), mirrors, Path(order["downloads"]))
    with atomic.replacing(output) as draft:
        try:
            prepare_data_set(order["stream"], search, draft)
        except UnavailableError as error:
            if order["strict"]:
                raise
            log.warning("%s", error)
            atomic.write_text(draft / MISSING_NOTE, str(error))


def _read(order: Order, _layout: Layout, output: Path) -> None:
    from driftlab.streams.reader import read_file

    with atomic.replacing(output) as draft:
        read_file(Path(order["path"]), draft, order.get("target"))


def _generate(order: Order, _layout: Layout, output: Path) -> None:
    from driftlab.streams.generators import GENERATORS

    try:
        stream = GENERATORS[order["generator"]](**order["parameters"])
    except (TypeError, ValueError) as error:
        raise UserError(f"the parameters of the stream {output.name} are wrong: {error}") from error
    with atomic.replacing(output) as draft:
        stream.save(draft)
    log.info("%s: %d rows of %d features", output.name, *stream.features.shape)


def _run(order: Order, layout: Layout, output: Path) -> None:
    from driftlab.pipeline import running

    (running.run_batch if "runs" in order else running.run_one)(order, layout, output)


def _score(order: Order, layout: Layout, output: Path) -> None:
    from driftlab.pipeline.scoring import write_metrics

    write_metrics({layout.run(*names): code for *names, code in order["runs"]}, output)
    log.info("scored %d runs", len(order["runs"]))


def _notebook(order: Order, layout: Layout, output: Path) -> None:
    from driftlab.pipeline.notebooks import execute

    execute(
        Path(order["notebook"]), output, {"folder": str(layout.root), "target": order["target"]}
    )
    log.info("executed %s", output)


def _snapshot(order: Order, layout: Layout, output: Path) -> None:
    from driftlab.pipeline.snapshot import take_snapshot

    size = take_snapshot(layout.root, order["files"], output)
    log.info("%s now has %d files, of %.1f MB", output, len(order["files"]), size / 1e6)


def _verify(_order: Order, layout: Layout, snapshot: Path) -> None:
    from driftlab.pipeline.snapshot import compare_with_snapshot

    faults, notes = compare_with_snapshot(layout.root, snapshot)
    for line in (*notes, *faults):
        log.info("%s", line)
    if faults:
        raise UserError(f"{layout.root} differs from {snapshot}")
    log.info("%s agrees with %s, times aside", layout.root, snapshot)


_JOBS = {
    "retrieve": _retrieve,
    "read": _read,
    "generate": _generate,
    "run": _run,
    "score": _score,
    "notebook": _notebook,
    "snapshot": _snapshot,
    "verify": _verify,
}
