"""driftlab generate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from driftlab.cli.overwriting import check_writable
from driftlab.streams.generators.registry import parse_recipe
from driftlab.streams.generators.writing import write_stream
from driftlab.streams.loading import write_data_set
from driftlab.streams.sources.catalogue import catalogue


def main(
    text: Annotated[
        str,
        Argument(
            metavar="RECIPE",
            help="NAME,KEY=VALUE,... of sea, sine, stagger, agrawal, led, rbf, hyperplane, "
            "injected, or a paper's stream. The real stream flights can be written too, as CSV.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="Ends in .csv, .arff or .parquet.")],
) -> None:
    check_writable(out)
    if text in catalogue():
        write_data_set(text, out)
        print(f"{out}: {catalogue()[text].title}. Credit: {catalogue()[text].credit}")
        return
    recipe = parse_recipe(text)
    check_writable(out, [getattr(recipe, "source", "")])
    write_stream(recipe, out)
    changes = ", ".join(map(str, recipe.true_changes()))
    print(
        f"{out}: {recipe.length():,} rows" + f", with changes after row {changes}" * bool(changes)
    )
