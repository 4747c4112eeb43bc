"""What the steps' command lines share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

# Typer takes no mapping, so these are declared as anything.
Json = Annotated[Any, Option(parser=json.loads, metavar="JSON")]
Text = Annotated[str, Option()]
Location = Annotated[Path, Option()]
