"""The recipes by name. Each is imported only when it is asked for."""

from collections.abc import Mapping
from typing import Any

from driftlab._utils.errors import UserError, unknown
from driftlab._utils.settings import parse_named
from driftlab.streams.generators.recipe import Recipe

_OF_MOA = {
    "sea": "Sea",
    "agrawal": "Agrawal",
    "led": "Led",
    "rbf": "Rbf",
    "hyperplane": "Hyperplane",
}
_OF_PAPERS = {
    "gradual": "Gradual",
    "sudden": "Sudden",
    "wave": "Wave",
    "noisy-hyperplane": "NoisyHyperplane",
    "mixed": "Mixed",
}
RECIPES = (*_OF_MOA, *_OF_PAPERS)


def recipe_of(name: str, parameters: Mapping[str, Any]) -> Recipe:
    if name in _OF_MOA:
        from driftlab.streams.generators import moa_recipes

        return getattr(moa_recipes, _OF_MOA[name]).parse(parameters)
    if name in _OF_PAPERS:
        from driftlab.streams.generators import paper_recipes

        return getattr(paper_recipes, _OF_PAPERS[name]).parse(parameters)
    raise unknown("generator", name, RECIPES)


def parse_recipe(text: str) -> Recipe:
    """NAME, or NAME,KEY=VALUE,..."""
    try:
        return recipe_of(*parse_named(text))
    except UserError as error:
        raise UserError(f"{text}: {error}") from error
