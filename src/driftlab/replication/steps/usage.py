"""The CPU time and memory of a job. Each job logs them last, to help set a cluster's limits."""

import re
import resource
import sys
from typing import NamedTuple, Self

_LINE = re.compile(r"took ([\d.]+) s of CPU, and at most (\d+) MB")
_RSS_UNITS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Usage(NamedTuple):
    seconds: float
    megabytes: float

    @classmethod
    def of(cls, *processes: resource.struct_rusage) -> Self:
        seconds = sum(process.ru_utime + process.ru_stime for process in processes)
        return cls(
            seconds, sum(process.ru_maxrss for process in processes) / _RSS_UNITS_PER_MEGABYTE
        )

    @classmethod
    def current(cls) -> Self:
        """The usage of this process and its finished children, such as a notebook's kernel.

        Of the children's memory, only the largest counts.
        """
        return cls.of(*map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))

    @classmethod
    def from_log(cls, text: str) -> Self | None:
        return cls(*map(float, match.groups())) if (match := _LINE.search(text)) else None

    def __str__(self) -> str:
        return f"took {self.seconds:.1f} s of CPU, and at most {self.megabytes:.0f} MB"
