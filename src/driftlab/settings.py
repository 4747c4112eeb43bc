"""Learners' parameters: declared once, then checked, parsed from text and listed."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from driftlab.errors import UserError, unknown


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
