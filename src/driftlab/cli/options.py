"""The options that several commands share."""

from typing import Annotated

from typer import Option

STREAMS = (
    "CSV, ARFF, LIBSVM, Parquet, Feather, JSON Lines or xlsx; - for standard input; "
    "a data set such as electricity; or a recipe such as sea,rows=20000,seed=3."
)
LEARNERS = "One of `driftlab learners`, or the import path of someone else's classifier."

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Target = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The label's column; the last by default. Without a header they are 1, 2, ...",
    ),
]
Separator = Annotated[
    str | None,
    Option(metavar="MARK", help="One character, or tab or space. Guessed by default."),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Such as shift-jis. UTF-8, UTF-16 and Latin-1 are recognised."),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row holds names. Guessed by default."),
]
Nominal = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Take it as unordered values. Repeatable.")
]
Numeric = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Read it as numbers. Repeatable.")
]
Drop = Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave it out. Repeatable.")]
Missing = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="A further text or number that marks a gap. Repeatable."),
]
Warmup = Annotated[int, Option(min=0, metavar="N", help="Leave the first N rows unscored.")]
Time = Annotated[
    str | None, Option(metavar="COLUMN", help="When each row is predicted: dates, or numbers.")
]
LabelTime = Annotated[
    str | None, Option(metavar="COLUMN", help="When each row's label is known. It needs --time.")
]
RowId = Annotated[
    str | None, Option("--id", metavar="COLUMN", help="By which a later label finds its row.")
]
Delay = Annotated[
    str | None,
    Option(metavar="N|DURATION", help="Each label is N rows late, or a duration such as 3h or 7d."),
]
Positive = Annotated[
    str | None,
    Option(metavar="LABEL", help="The class that gets scores of its own; of two, the rarer."),
]
LabelRate = Annotated[
    float | None,
    Option(
        min=0, max=1, metavar="P", help="Learn from a seeded share of the rows; score them all."
    ),
]
Tolerance = Annotated[
    int | None,
    Option(
        min=0,
        metavar="ROWS",
        help="How late an alarm may follow a recipe's change; by default 2% of the rows between "
        "two changes, plus the delay.",
    ),
]
