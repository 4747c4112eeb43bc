"""A reading of the cellular-automata paper: one way of settling all that it leaves unsaid."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from driftlab.experiments.targets import Recipe, Settings

# How much of the past each strategy keeps. A cell can be selected for half its lifetime.
MEMORY = {"windowing": "window", "ensemble": "chunk_size", "ca": "lifetime"}
PLAIN, PLAIN_WINDOW = "plain", {"window": 2000, "shrinks": False}  # a control

PRIMARY = "primary"
SCENE_ROWS, SCENE_MEMORY = 4000, 1000  # of Fig. 1


@dataclass(frozen=True)
class Reading:
    """The fields have the names of the config's keys."""

    family: str  # hyperplane; a chain whose state is visible or hidden; or the scene of Fig. 1
    rows: int
    memory: dict[str, int]
    clean_threshold: float = 0
    refit_gap: int = 0
    automaton: dict[str, Any] = field(default_factory=dict)  # its further parameters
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
            # A window as long as a cell can be selected, and a lattice fine enough for a plane.
            memory = {"windowing": SCENE_MEMORY, "ca": 2 * SCENE_MEMORY}
            return cls(family, SCENE_ROWS, memory, automaton={"bins": 100})
        keys = ("rows", "refit_gap", "drift", "dimensions", "speed", "table_noise", "chain_source")
        on_plane = family == "hyperplane"
        return cls(
            family,
            memory=settings["memory"][family],
            clean_threshold=settings["clean_threshold"]["hyperplane" if on_plane else "chain"],
            automaton={} if on_plane else {"radius": 1},
            **{key: settings[key] for key in keys if key in settings},
        )

    @classmethod
    def others(cls, settings: Settings) -> list[Self]:
        readings = []
        for name, entry in settings["readings"].items():
            if entry:
                primary = cls.primary(settings, entry["family"])
                own = {"name": name, "label": name} | entry
                for key in ("memory", "automaton"):
                    own[key] = getattr(primary, key) | entry.get(key, {})
                readings.append(replace(primary, **own))
        return readings

    def recipe(self, noise: float, drifting: int) -> Recipe:
        """Of a stream, but for its seed. With `drifting` 0 its concept never changes."""
        if self.family == "scene":
            return {
                "generator": "one_change",
                "parameters": {"rows": self.rows, "turns": drifting > 0},
            }
        common = {"rows": self.rows, "noise": float(noise)}
        if self.family == "hyperplane":
            shape = {"dimensions": self.dimensions, "drifting": drifting, "speed": self.speed}
            return {"generator": "hyperplane", "parameters": common | shape | {"drift": self.drift}}
        parameters = common | {"hidden": self.family == "hidden"}
        return {"generator": "markov_chain", "source": self.chain_source, "parameters": parameters}

    def threshold(self, noise: float) -> float:
        """What a classifier with the clean threshold's accuracy scores on noisy labels."""
        clean = self.clean_threshold
        return round(clean * (1 - noise) + (1 - clean) * noise, 4) if clean else 0

    def method(self, strategy: str, base: str, noise: float) -> tuple[str, dict[str, Any]]:
        """The learner and its parameters. All strategies have one threshold and one gap."""
        shared = {"base": base, "threshold": self.threshold(noise), "gap": self.refit_gap}
        if strategy == PLAIN:
            return "windowing", shared | PLAIN_WINDOW
        own = self.automaton if strategy == "ca" else {}
        return strategy, shared | {MEMORY[strategy]: self.memory[strategy]} | own
