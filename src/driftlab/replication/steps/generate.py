"""driftlab step generate"""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from driftlab._utils.durations import parse_span, seconds
from driftlab._utils.options import Json, Location, Text
from driftlab.replication.steps.origin import create_stream_folder
from driftlab.streams.generators.registry import make_recipe
from driftlab.streams.stream import Stream
from driftlab.streams.times import DATES, per_second

log = logging.getLogger(__name__)


def main(generator: str, parameters: Json, out: Location, code: Text, times: Json = None) -> None:
    """Make a synthetic stream, and store it as arrays."""
    recipe = make_recipe(generator, parameters)
    with create_stream_folder(out, code=code) as draft:
        if times:
            with TemporaryDirectory(prefix="driftlab-") as scratch:
                stream = _dated(recipe.prepare(Path(scratch)), recipe.seed, **times)
                stream.save(draft)
        else:
            stream = recipe.prepare(draft)
    log.info("%s: %d rows of %d features", out.name, *stream.features.shape)


def _dated(stream: Stream, seed: int, step: str, mean_delay: str) -> Stream:
    gap, mean = (seconds(str(parse_span(span))) * per_second(DATES) for span in (step, mean_delay))
    times = gap * np.arange(len(stream))
    delays = np.random.default_rng(seed).uniform(0, 2 * mean, len(stream)).round()
    return replace(stream, stamps={"time": times, "label_time": times + delays}, time_kind=DATES)
