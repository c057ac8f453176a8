"""The base of everything that the engine passes around and stores."""

from pydantic import BaseModel, ConfigDict


class Data(BaseModel):
    """An immutable value that survives a round trip through JSON, a NaN loss included."""

    model_config = ConfigDict(
        frozen=True,
        ser_json_inf_nan="constants",
        ser_json_bytes="base64",
        val_json_bytes="base64",
        defer_build=True,
    )


class Location(Data):
    """A file of the repository, by its POSIX path from the root, and a line counted from 1."""

    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Evidence(Data):
    """One plain sentence, and where a reader can check it."""

    text: str
    at: Location | None = None
