"""driftlab generate"""

from pathlib import Path

from driftlab._utils.errors import UserError
from driftlab.streams.generators.registry import parse_recipe
from driftlab.streams.generators.writing import write_stream


def generate(text: str, out: Path) -> str:
    recipe = parse_recipe(text)
    if out.exists() and not out.is_file():
        raise UserError(f"{out} is not a regular file")
    write_stream(recipe, out)
    changes = ", ".join(map(str, recipe.true_changes()))
    return f"{out}: {recipe.rows:,} rows" + f", with changes after row {changes}" * bool(changes)
