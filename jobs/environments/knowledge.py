"""What RunFix knows of packages and interpreters, read from `knowledge.toml`."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from projects.data import Data


class PythonRelease(Data):
    released: date
    patch: int


class Marker(Data):
    package: str
    below: str
    until: date
    names: list[str]


class Knowledge(Data):
    heavy: list[str]
    build_tools: list[str]
    torch_family: list[str]
    system: list[str]
    platform_only: dict[str, str]
    meant: dict[str, str]
    cpu_build: dict[str, str]
    backports: dict[str, str]
    pythons: dict[str, PythonRelease]
    markers: list[Marker]


@cache
def known() -> Knowledge:
    return Knowledge.model_validate(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))


def name_of(line: str) -> str:
    return canonicalize_name(Requirement(line).name)


def exact_version(line: str) -> str | None:
    """The one release that a requirement allows, if it allows only one."""
    pins = (s.version for s in Requirement(line).specifier if s.operator == "==" and "*" not in s.version)
    return next(pins, None)


def minor_of(version: str) -> str:
    return ".".join(version.split(".")[:2])
