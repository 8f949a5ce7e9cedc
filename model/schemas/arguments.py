"""Requests that a Python caller gets wrong, as the package's own error."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from ..errors import ArgumentError

_LISTED = 5


class InvalidFieldsError(ArgumentError, ValidationError):
    """It is pydantic's error too, so code that catches that one still does."""

    @classmethod
    def of(cls, error: ValidationError) -> Self:
        faults = [
            InitErrorDetails(
                type=PydanticCustomError(fault["type"], fault["msg"], fault.get("ctx")),
                loc=fault["loc"],
                input=fault["input"],
            )
            for fault in error.errors()
        ]
        return cls.from_exception_data(error.title, faults)

    def __str__(self) -> str:
        return " ".join(
            f"{'.'.join(map(str, fault['loc'])) or self.title}: "
            f"{fault['msg'].removeprefix('Value error, ').removesuffix('.')}."
            for fault in self.errors()[:_LISTED]
        )


class Arguments(BaseModel):
    """A model that callers construct."""

    if not TYPE_CHECKING:  # A checker makes the signature from the fields.

        def __init__(self, /, **fields: Any) -> None:
            try:
                super().__init__(**fields)
            except ValidationError as error:
                raise InvalidFieldsError.of(error) from None

        # Or pydantic would also call it for each model that it validates from JSON.
        __init__.__pydantic_base_init__ = True
