"""Parameters of learners and generators: declared once, then checked, parsed and listed."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from driftlab._utils.errors import UserError, unknown


class Settings(BaseModel):
    """The docstring below a field is its help text in `driftlab learners`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def parse(cls, parameters: Mapping[str, Any]) -> Self:
        for name in parameters:
            if name not in cls.model_fields:
                raise unknown("parameter", name, cls.model_fields)
        try:
            return cls(**parameters)
        except ValidationError as error:
            first = error.errors()[0]
            where = f"{first['loc'][0]}={first['input']}: " if first["loc"] else ""
            raise UserError(where + first["msg"].removeprefix("Value error, ")) from error


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    parameters = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"a parameter is written KEY=VALUE, not {assignment!r}")
        parameters[key.strip()] = value.strip()
    return parameters


def parse_named(text: str) -> tuple[str, dict[str, str]]:
    """NAME, or NAME,KEY=VALUE,... A value in brackets may hold commas."""
    name, *assignments = split_at_commas(text)
    return name, parse_assignments(assignments)


def split_at_commas(text: str) -> list[str]:
    """At those outside all brackets."""
    parts: list[str] = []
    for piece in text.split(","):
        if parts and sum(map(parts[-1].count, "([{")) > sum(map(parts[-1].count, ")]}")):
            parts[-1] += "," + piece
        else:
            parts.append(piece)
    return parts
