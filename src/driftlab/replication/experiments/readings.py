"""A reading of the cellular-automata paper: one choice of all the settings it leaves open."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from driftlab.replication.experiments.targets import Recipe, Settings

# The parameter that sets each strategy's memory. A cell is training data for half its lifetime.
MEMORY = {"windowing": "window", "ensemble": "chunk_size", "ca": "lifetime"}
# The strategies' default `horizon`: the rows before the first fit, and the minimum size of a
# shrunken window.
HORIZON = 100

# Controls that use a sliding window. `once` is fitted on the unscored first rows and never again:
# its threshold is too low and its gap too long to trigger a refit.
WINDOW_CONTROLS: dict[str, dict[str, Any]] = {
    "plain": {"window": 2000, "shrinks": False},
    "once": {"window": 500, "shrinks": False, "horizon": 500, "threshold": 0.01, "gap": 10**6},
}
# Variants of the automaton. `short` has no rules and no longer memory than windowing, so it lacks
# everything that sets the automaton apart.
CA_VARIANTS: dict[str, dict[str, Any]] = {
    "noise-rule": {"change_rule": False},
    "change-rule": {"noise_rule": False},
    "no-rules": {"noise_rule": False, "change_rule": False},
    "short": {"noise_rule": False, "change_rule": False},
    "sphere": {"neighbourhood": "von-neumann"},
}

# The parameters that define each control. Overrides never change them.
CONTROL_PARAMETERS: dict[str, tuple[str, ...]] = dict.fromkeys(
    CA_VARIANTS, ("noise_rule", "change_rule")
)
CONTROL_PARAMETERS |= {
    "short": ("noise_rule", "change_rule", "lifetime"),
    "sphere": ("neighbourhood",),
}
CONTROL_PARAMETERS |= {name: tuple(parameters) for name, parameters in WINDOW_CONTROLS.items()}

PRIMARY, NEAREST = "primary", "nearest"
SCENE_ROWS, SCENE_MEMORY = 4000, 1000  # of Fig. 1
STRATA = 5  # each block of this many seeds spreads the hyperplane's starting weights evenly


def shrunken_window_size(window: int) -> int:
    """The most rows that windowing trains on: it drops a fifth before each fit."""
    return max(window - window // 5, min(window, HORIZON))


@dataclass(frozen=True)
class Reading:
    """The fields have the names of the config's keys."""

    family: str  # hyperplane; a chain whose state is visible or hidden; or the scene of Fig. 1
    rows: int
    memory: dict[str, int]
    clean_threshold: float = 0
    refit_gap: int = 0
    automaton: dict[str, Any] = field(default_factory=dict)  # extra parameters of the automaton
    drift: str = ""
    dimensions: int = 0
    speed: float = 0
    table_noise: float = 0
    chain_source: str = ""
    name: str = PRIMARY
    label: str = "Primary"
    exploratory: bool = False

    @classmethod
    def primary(cls, settings: Settings, family: str) -> Self:
        if family == "scene":
            # The window lasts as long as a cell can be selected. The lattice is fine enough for 2D.
            memory = {"windowing": SCENE_MEMORY, "ca": 2 * SCENE_MEMORY}
            return cls(family, SCENE_ROWS, memory, automaton={"bins": 100})
        keys = ("rows", "refit_gap", "drift", "dimensions", "speed", "table_noise", "chain_source")
        is_hyperplane = family == "hyperplane"
        return cls(
            family,
            memory=settings["memory"][family],
            clean_threshold=settings["clean_threshold"]["hyperplane" if is_hyperplane else "chain"],
            automaton={} if is_hyperplane else {"radius": 1},
            **{key: settings[key] for key in keys if key in settings},
        )

    @classmethod
    def named(cls, settings: Settings, name: str, entry: Settings) -> Self:
        """The primary reading with some changes, written as under `readings` in the config."""
        primary = cls.primary(settings, entry["family"])
        changes: Settings = {"name": name, "label": name} | entry
        for key in ("memory", "automaton"):
            changes[key] = getattr(primary, key) | entry.get(key, {})
        return replace(primary, **changes)

    @classmethod
    def fitted(cls, settings: Settings) -> dict[str, Self]:
        """The hyperplane readings that fit Table 1 closely, by name. The primary one is first."""
        return {PRIMARY: cls.primary(settings, "hyperplane")} | {
            name: cls.named(settings, name, entry | {"family": "hyperplane"})
            for name, entry in settings["close_fits"].items()
            if entry is not None
        }

    def describe(self) -> str:
        """Describe a hyperplane reading for a caption."""
        return (
            f"{self.drift} drift, d = {self.dimensions}, speed {self.speed:g}, "
            f"{self.table_noise:.0%} noise, a threshold of {self.clean_threshold:g}, a gap of "
            f"{self.refit_gap}, a window of {self.memory['windowing']}, chunks of "
            f"{self.memory['ensemble']} and a lifetime of {self.memory['ca']}"
        )

    def recipe(self, noise: float, drifting: int) -> Recipe:
        """The stream's recipe, without a seed. With `drifting` 0 the concept never changes."""
        if self.family == "scene":
            return {
                "generator": "one_change",
                "parameters": {"rows": self.rows, "turns": drifting > 0},
            }
        common = {"rows": self.rows, "noise": float(noise)}
        if self.family == "hyperplane":
            shape = {"dimensions": self.dimensions, "drifting": drifting, "speed": self.speed}
            parameters = common | shape | {"drift": self.drift, "strata": STRATA}
            return {"generator": "hyperplane", "parameters": parameters}
        parameters = common | {"hidden": self.family == "hidden"}
        return {"generator": "markov_chain", "source": self.chain_source, "parameters": parameters}

    def threshold(self, noise: float) -> float:
        """The accuracy on noisy labels of a classifier that has `clean_threshold` on clean ones."""
        clean = self.clean_threshold
        return round(clean * (1 - noise) + (1 - clean) * noise, 4) if clean else 0

    def method(self, strategy: str, base: str, noise: float) -> tuple[str, dict[str, Any]]:
        """The learner and parameters of a strategy or control. All share a threshold and a gap."""
        shared = {"base": base, "threshold": self.threshold(noise), "gap": self.refit_gap}
        if strategy in WINDOW_CONTROLS:
            return "windowing", shared | WINDOW_CONTROLS[strategy]
        if strategy in ("windowing", "ensemble"):
            return strategy, shared | {MEMORY[strategy]: self.memory[strategy]}
        short = strategy == "short"
        lifetime = (
            2 * shrunken_window_size(self.memory["windowing"]) if short else self.memory["ca"]
        )
        return "ca", shared | {"lifetime": lifetime} | self.automaton | CA_VARIANTS.get(
            strategy, {}
        )
