"""Reading a table that a test has written."""

import warnings
from itertools import count

from driftlab.streams.readers.files import read_file
from driftlab.streams.readers.options import ReadOptions


class Reader:
    """Gives the rows and the labels. The latest `stream` and `notices` stay at hand."""

    def __init__(self, folder):
        self.path, self._folders = folder / "stream", (folder / f"prepared-{n}" for n in count())

    def __call__(self, content, target=None, **options):
        if content is not None:
            self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as met:
            warnings.simplefilter("always")
            stream = read_file(
                self.path, next(self._folders), target, options=ReadOptions.of(**options)
            )
        self.stream, self.notices = stream, "\n".join(str(each.message) for each in met)
        names = [*stream.schema.classes, None]
        return stream.features.tolist(), [names[label] for label in stream.labels]

    @property
    def kinds(self):
        """Each feature's values; None for numbers."""
        return {feature.name: feature.values for feature in self.stream.schema.features}
