"""What drivers, toolkits, cards and builds have to do with each other, read from `cuda.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from jobs.diagnosis.facts import Card, Framework

_TORCH_TARGET = re.compile(r"(sm|compute)_(\d+)(\d)[af]?")


@cache
def _known() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def numbers(version: str) -> tuple[int, ...]:
    """The leading numbers of any version, be it PEP 440's or not: `1.12.1+cu113` gives 1, 12, 1."""
    leading = re.match(r"\d{1,9}(\.\d{1,9})*", version)
    return tuple(map(int, leading[0].split("."))) if leading else ()


def _in_force(steps: dict[str, str], version: str) -> str | None:
    """The value of the last step that `version` has reached."""
    reached = [value for start, value in steps.items() if numbers(start) <= (*numbers(version), 0)]
    return reached[-1] if reached else None


def cuda_of_driver(driver: str) -> str | None:
    """The newest CUDA that a driver supports."""
    return _in_force({str(branch): cuda for cuda, branch in _known()["drivers"].items()}, driver)


def default_cuda(framework: str, version: str) -> str | None:
    return _in_force(_known()["default_build"].get(framework, {}), version)


def capability_of(name: str) -> str | None:
    cards: dict[str, str] = _known()["cards"]
    matching = (each for pattern, each in cards.items() if re.search(rf"\b({pattern})\b", name, re.I))
    return next(matching, None)


def first_cuda_for(capability: str) -> str | None:
    """The oldest CUDA whose builds run on a card of this compute capability."""
    return _in_force(_known()["first_toolkit"], capability)


def first_release_for(framework: str, capability: str) -> str | None:
    """The framework's first release whose ordinary build runs on a card of this compute capability."""
    needed = numbers(first_cuda_for(capability) or "")
    builds: dict[str, str] = _known()["default_build"][framework]
    return next((release for release, cuda in builds.items() if numbers(cuda) >= needed), None)


def driver_runs(driver_cuda: str, build_cuda: str) -> bool:
    """Since CUDA 11, a driver also runs builds for later minor versions of its own major one."""
    driver, build = numbers(driver_cuda)[:2], numbers(build_cuda)[:2]
    return build <= driver or (build[:1] == driver[:1] and driver >= (11,))


def runs_on(framework: Framework, card: Card) -> bool | None:
    """Whether the build has code for the card's architecture. None when that can't be told."""
    if not card.capability:
        return None
    capability = numbers(card.capability)
    if targets := [match for each in framework.architectures if (match := _TORCH_TARGET.fullmatch(each))]:
        return any(_serves(target, capability) for target in targets)
    if not framework.cuda:
        return None
    oldest = _known()["oldest_capability"]
    floors = [
        _in_force(oldest["toolkit"], framework.cuda),
        _in_force(oldest.get(framework.name, {}), framework.version or ""),
    ]
    if any(floor and capability < numbers(floor) for floor in floors):
        return False
    if numbers(framework.cuda) >= numbers(first_cuda_for(card.capability) or ""):
        return True
    # The other frameworks ship PTX, which a newer card's driver may or may not get to work.
    return False if framework.name == "torch" else None


def _serves(target: re.Match[str], capability: tuple[int, ...]) -> bool:
    """Machine code serves later cards of its own major number, and PTX (`compute_`) every later card."""
    built = (int(target[2]), int(target[3]))
    return built <= capability and (target[1] == "compute" or built[0] == capability[0])
