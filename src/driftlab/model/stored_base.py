"""The base of `retrain` in a saved file, which must not choose what loading imports or calls."""

from collections.abc import Mapping
from typing import Any

from driftlab._utils.constructors import flatten
from driftlab._utils.errors import UserError
from driftlab.learners.batch.base_learner import NAMES

REFITTED = "retrain"  # the learner that is fitted again when it is loaded


def stored_base(base: Any) -> str | dict[str, str]:
    """Safe text, or else a description to remind the user of what to name again."""
    if base in NAMES:
        return base
    from driftlab.learners.batch.estimator_text import as_text  # scikit-learn is slow to load

    return as_text(base) or {"description": base if isinstance(base, str) else type(base).__name__}


def loaded_base(stored: Any, given: Any) -> Any:
    """`given` is the base that the user has named again, or None."""
    if stored in NAMES and given in (None, stored):
        return stored
    from driftlab.learners.batch.estimator_text import is_safe, spelt_out

    if stored in NAMES or (isinstance(stored, str) and is_safe(stored)):
        if given is not None and (stored in NAMES or spelt_out(given) != spelt_out(stored)):
            raise UserError(f"the saved learner has base={stored}, which cannot be changed")
        return stored if given is None else given
    if given is None:
        name = stored["description"] if isinstance(stored, dict) else stored
        raise UserError(
            f"the saved learner's base, {name}, is not made of scikit-learn's own estimators and "
            "plain values alone, so the file may not load it; name it again with --set base=... "
            "or load(path, base=...)"
        )
    return given


def with_base(parameters: Mapping[str, Any] | None, base: Any) -> dict[str, Any] | None:
    """The parameters as the user gave them, with `base` in place of any that they name."""
    others = {k: v for k, v in (parameters or {}).items() if k.partition(".")[0] != "base"}
    return (others | flatten({"base": base} if others != (parameters or {}) else {})) or None
