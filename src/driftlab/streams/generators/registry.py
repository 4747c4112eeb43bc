"""The recipes by name. Their modules are imported lazily."""

from collections.abc import Mapping
from typing import Any

from driftlab._utils.errors import UserError, unknown
from driftlab._utils.settings import parse_named
from driftlab.streams.generators.recipe import Recipe

_MOA_RECIPES = {
    "sea": "Sea",
    "sine": "Sine",
    "stagger": "Stagger",
    "agrawal": "Agrawal",
    "led": "Led",
    "rbf": "Rbf",
    "hyperplane": "Hyperplane",
}
_PAPER_RECIPES = {
    "gradual": "Gradual",
    "sudden": "Sudden",
    "wave": "Wave",
    "noisy-hyperplane": "NoisyHyperplane",
    "mixed": "Mixed",
}
RECIPES = (*_MOA_RECIPES, *_PAPER_RECIPES, "injected")


def make_recipe(name: str, parameters: Mapping[str, Any]) -> Recipe:
    if name in _MOA_RECIPES:
        from driftlab.streams.generators import moa_recipes

        return getattr(moa_recipes, _MOA_RECIPES[name]).parse(parameters)
    if name in _PAPER_RECIPES:
        from driftlab.streams.generators import paper_recipes

        return getattr(paper_recipes, _PAPER_RECIPES[name]).parse(parameters)
    if name == "injected":
        from driftlab.streams.generators.injected import Injected

        return Injected.parse(parameters)
    raise unknown("generator", name, RECIPES)


def parse_recipe(text: str) -> Recipe:
    """Parse a recipe written as NAME or as NAME,KEY=VALUE,..."""
    try:
        return make_recipe(*parse_named(text))
    except UserError as error:
        raise UserError(f"{text}: {error}") from error
