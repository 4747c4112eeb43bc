"""driftlab step retrieve"""

import logging

from driftlab._utils import atomic
from driftlab._utils.errors import unknown
from driftlab._utils.options import Json, Location, Text
from driftlab.comparison.layout import MISSING_NOTE
from driftlab.replication.steps.origin import create_stream_folder
from driftlab.streams.loading import prepare_data_set
from driftlab.streams.sources.catalogue import catalogue
from driftlab.streams.sources.retrieval import DataSources, UnavailableError

log = logging.getLogger(__name__)


def main(name: str, out: Location, code: Text, mirrors: Json = None, strict: bool = False) -> None:
    """Get a data set of the catalogue, and store it as arrays.

    If it cannot be had, the folder holds a note of why, and its runs are "not run".
    """
    if name not in catalogue():
        raise unknown("data set", name, catalogue())
    search = DataSources.from_environment(mirrors)
    copies = search.inventory(catalogue()[name])  # first, so that one that comes meanwhile is new
    try:
        with create_stream_folder(out, code=code) as draft:
            prepare_data_set(name, search, draft)
    except UnavailableError as error:
        if strict:
            raise
        log.warning("%s", error)
        with create_stream_folder(
            out, code=code, copies=copies, unreadable=error.unreadable
        ) as draft:
            atomic.write_text(draft / MISSING_NOTE, str(error))
