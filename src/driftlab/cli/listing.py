"""A learner's or a detector's entry in the command line's lists."""

import inspect
import textwrap
from typing import Any, get_args


def describe(name: str, kind: Any) -> str:
    lines = [f"{name}: {(inspect.getdoc(kind) or '').splitlines()[0]}"]
    for parameter, field in kind.settings_class.model_fields.items():
        choices = " | ".join(map(str, get_args(field.annotation)))
        lines.append(f"  {parameter}={field.default}" + (f"  ({choices})" if choices else ""))
        help_text = " ".join((field.description or "").split())
        lines += textwrap.wrap(help_text, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n".join(lines)
