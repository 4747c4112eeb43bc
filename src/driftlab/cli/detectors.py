"""driftlab detectors"""

from driftlab.cli.listing import describe
from driftlab.detectors.registry import DETECTORS


def main() -> None:
    print("\n\n".join(describe(name, kind) for name, kind in DETECTORS.items()))
