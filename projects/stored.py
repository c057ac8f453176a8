"""Typed values kept as ASCII JSON text.

A JSONField would not do: PostgreSQL refuses NaN and NUL in one, and reorders its keys.
"""

import json
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter

T = TypeVar("T")


@cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[schema], config=ConfigDict(ser_json_inf_nan="constants"))


def dump(schema: Any, value: object) -> str:
    return json.dumps(_adapter(schema).dump_python((value,), mode="json")[0])


def load(schema: Any, text: str) -> Any:
    return _adapter(schema).validate_python([json.loads(text)])[0]


class Stored(Generic[T]):
    """A model attribute `x` that lives in the text column `x_json`, parsed when it is first read."""

    def __init__(self, schema: Any) -> None:
        self._schema = schema

    def __set_name__(self, owner: type, name: str) -> None:
        self._column = f"{name}_json"
        self._memo = f"_{name}_parsed"

    def __get__(self, row: object, owner: type | None = None) -> T:
        if row is None:
            return self  # type: ignore[return-value]
        text = getattr(row, self._column)
        memo: tuple[str, T] | None = vars(row).get(self._memo)
        if memo is None or memo[0] != text:
            memo = vars(row)[self._memo] = (text, load(self._schema, text))
        return memo[1]

    def __set__(self, row: object, value: T) -> None:
        setattr(row, self._column, dump(self._schema, value))
