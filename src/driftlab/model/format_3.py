"""From the parameters of a learner saved in formats 1 to 3 to those of format 4."""

from typing import Any

# How each learner behaved before it had these parameters.
_OLD_DEFAULTS: dict[str, dict[str, Any]] = {
    "syncstream": {"nominal_distance": "index"},
    "knn": {"nominal_distance": "index"},
    "ca": {"scaling": "recent", "max_neighbours": 0},
    "mixture": {"long_memory": False},
    "pasc": {"floor": "absolute"},
    **{
        name: {"log_votes": False}
        for name in ("naive-bayes", "hoeffding-tree", "hat", "ozabag-adwin", "awe")
    },
}


def with_old_defaults(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    return _OLD_DEFAULTS.get(name, {}) | parameters
