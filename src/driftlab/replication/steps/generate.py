"""driftlab step generate"""

import logging

from driftlab._utils.options import Json, Location, Text
from driftlab.replication.steps.origin import create_stream_folder
from driftlab.streams.generators.registry import make_recipe

log = logging.getLogger(__name__)


def main(generator: str, parameters: Json, out: Location, code: Text) -> None:
    """Make a synthetic stream, and store it as arrays."""
    recipe = make_recipe(generator, parameters)
    with create_stream_folder(out, code=code) as draft:
        stream = recipe.prepare(draft)
    log.info("%s: %d rows of %d features", out.name, *stream.features.shape)
