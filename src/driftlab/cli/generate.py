"""driftlab generate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from driftlab.cli.overwriting import check_writable
from driftlab.streams.generators.registry import parse_recipe
from driftlab.streams.generators.writing import write_stream


def main(
    text: Annotated[
        str,
        Argument(
            metavar="RECIPE",
            help="NAME,KEY=VALUE,... of sea, agrawal, led, rbf, hyperplane, or a paper's stream.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="Ends in .csv, .arff or .parquet.")],
) -> None:
    recipe = parse_recipe(text)
    check_writable(out)
    write_stream(recipe, out)
    changes = ", ".join(map(str, recipe.true_changes()))
    print(f"{out}: {recipe.rows:,} rows" + f", with changes after row {changes}" * bool(changes))
