"""driftlab learners"""

from driftlab.cli.listing import describe
from driftlab.learners.registry import LEARNERS, learner_class


def main() -> None:
    print("\n\n".join(describe(name, learner_class(name)) for name in LEARNERS))
