"""driftlab step generate"""

import logging

from driftlab._utils.options import Json, Location, Text
from driftlab.replication.steps.origin import preparing
from driftlab.streams.generators.registry import recipe_of

log = logging.getLogger(__name__)


def main(generator: str, parameters: Json, out: Location, code: Text) -> None:
    """Make a synthetic stream, and store it as arrays."""
    recipe = recipe_of(generator, parameters)
    with preparing(out, code=code) as draft:
        stream = recipe.prepare(draft)
    log.info("%s: %d rows of %d features", out.name, *stream.features.shape)
