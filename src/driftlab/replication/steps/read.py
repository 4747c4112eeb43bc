"""driftlab step read"""

from driftlab._utils.options import Json, Location, Text
from driftlab.replication.steps.origin import create_stream_folder
from driftlab.streams.outliers import report_outliers
from driftlab.streams.readers.files import read_file
from driftlab.streams.readers.options import ReadOptions


def main(
    file: Location, out: Location, code: Text, target: str | None = None, reading: Json = None
) -> None:
    """Store a user's file as arrays."""
    options = ReadOptions.of(**reading or {})
    with create_stream_folder(out, code=code) as draft:
        report_outliers(read_file(file, draft, target or None, options=options))
