"""driftlab learners"""

import inspect
import textwrap
from typing import get_args

from driftlab.learners.registry import LEARNERS, learner_class


def main() -> None:
    print("\n\n".join(map(_describe, LEARNERS)))


def _describe(name: str) -> str:
    learner = learner_class(name)
    lines = [f"{name}: {(inspect.getdoc(learner) or '').splitlines()[0]}"]
    for parameter, field in learner.settings_class.model_fields.items():
        choices = " | ".join(map(str, get_args(field.annotation)))
        lines.append(f"  {parameter}={field.default}" + (f"  ({choices})" if choices else ""))
        help_text = " ".join((field.description or "").split())
        lines += textwrap.wrap(help_text, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n".join(lines)
