"""driftlab step generate"""

import logging

from driftlab.errors import UserError, unknown
from driftlab.steps.options import Json, Location, Text
from driftlab.steps.origin import preparing
from driftlab.streams.generators.drifting import GENERATORS

log = logging.getLogger(__name__)


def main(generator: str, parameters: Json, out: Location, code: Text) -> None:
    """Make a synthetic stream, and store it as arrays."""
    if generator not in GENERATORS:
        raise unknown("generator", generator, GENERATORS)
    try:
        stream = GENERATORS[generator](**parameters)
    except (TypeError, ValueError) as error:
        raise UserError(f"the parameters of the stream {out.name} are wrong: {error}") from error
    with preparing(out, code=code) as draft:
        stream.save(draft)
    log.info("%s: %d rows of %d features", out.name, *stream.features.shape)
