"""Whether a command does less than the experiment that the repository describes."""

import math
import re
from pathlib import PurePosixPath

from projects.scan.facts import Argument

AMOUNT = re.compile(
    r"(?:(?:n|nb|no|num|number_of|max|total|train|training|pretrain|finetune|eval|test|val)_?){0,3}"
    r"(?:epochs?|steps?|iters?|iterations?|niter|episodes?|timesteps|updates?|rounds?|runs|folds|trials|repeats"
    r"|samples|examples)"
    r"|(?:train|data|dataset|subset)_(?:size|fraction|frac|percent)|limit(?:_\w+_batches)?|subset|subsample"
)
_CAP = re.compile(r"max_\w*(?:samples|examples)|limit.*|subset.*|subsample")
_SHORTCUT = re.compile(
    r"debug(?:_mode|_run)?|quick(?:_run|_test)?|fast_dev_run|dry_?run|smoke(?:_test)?|toy|test_run|overfit_batches"
)
_OFF = frozenset({"0", "false", "no", "off", "none"})

Options = dict[str, str | None]


def cut_down_reason(
    argv: list[str],
    documented_argv: list[list[str]],
    arguments: list[Argument],
    settings: dict[str, float] | None = None,
) -> str | None:
    """A sentence if `argv` asks for less than the README's commands, the script's defaults or `settings`."""
    given = _options(argv, arguments)
    documented = [
        _options(other, arguments) for other in documented_argv if _program(other) == _program(argv)
    ]
    # A README's own quick test is still a quick test, and no measure for the full run.
    documented = _closest(given, [options for options in documented if not _shortcut(options)])
    if shortcut := _shortcut(given):
        return f"The run is cut down: the command turns on {shortcut}."
    defaults = {
        _key(argument.flags[-1], arguments): argument.default for argument in arguments if argument.flags
    }
    for key, text in given.items():
        amount = positive(text)
        if amount is None or not AMOUNT.fullmatch(key):
            continue
        in_readme = [value for options in documented if (value := positive(options.get(key))) is not None]
        full = min(in_readme) if in_readme else positive(defaults.get(key))
        if full is not None and amount < full:
            source = "the README's command has" if in_readme else "the script's default is"
            return f"The run is cut down: {key} is {text}, where {source} {full:g}."
        if full is None and settings and amount < settings.get(key, 0):
            return f"The run is cut down: {key} is {text}, where the repository sets {settings[key]:g}."
        if full is None and _CAP.fullmatch(key):
            return f"The run is cut down: {key} limits the data to {text}."
    return None


def _options(argv: list[str], arguments: list[Argument]) -> Options:
    """`--flag value`, `--flag=value`, a bare `--flag` and `section.key=value`."""
    options: Options = {}
    for word, following in zip(argv, [*argv[1:], "-"], strict=False):
        flag, equals, value = word.partition("=")
        if equals:
            options[_key(flag, arguments)] = value
        elif word.startswith("-") and word.lstrip("-")[:1].isalpha():
            options[_key(flag, arguments)] = None if following.startswith("-") else following
    return options


def _key(flag: str, arguments: list[Argument]) -> str:
    """One name for all spellings of a flag, with argparse's abbreviations."""
    owners = [argument for argument in arguments if flag in argument.flags] or [
        argument
        for argument in arguments
        if flag.startswith("--") and any(f.startswith(flag) for f in argument.flags)
    ]
    name = max(owners[0].flags, key=len) if len(owners) == 1 else flag
    return name.lstrip("-+").rpartition(".")[2].replace("-", "_").lower()


def _program(argv: list[str]) -> str:
    script = next((word for word in argv if word.endswith((".py", ".sh"))), None)
    if script is None and "-m" in argv[:-1]:
        return argv[argv.index("-m") + 1].rpartition(".")[2]
    return PurePosixPath(script or "".join(argv[:1])).stem


def _closest(given: Options, documented: list[Options]) -> list[Options]:
    """The commands for the same experiment: those that share most of its other options."""
    own = {item for item in given.items() if not AMOUNT.fullmatch(item[0])}
    shared = [len(own & options.items()) for options in documented]
    return [options for options, count in zip(documented, shared, strict=True) if count == max(shared)]


def _shortcut(options: Options) -> str | None:
    turned_on = (key for key, value in options.items() if (value or "").lower() not in _OFF)
    return next((key for key in turned_on if _SHORTCUT.fullmatch(key)), None)


def positive(text: str | None) -> float | None:
    """None for anything but a positive number, since 0 and -1 usually mean "no limit"."""
    try:
        amount = float(text or "")
    except ValueError:
        return None
    return amount if math.isfinite(amount) and amount > 0 else None
