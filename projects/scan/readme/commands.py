"""The commands of a README, read as a person would type them one after another."""

import posixpath
import re
from collections.abc import Iterator

from projects.data import Location
from projects.scan.facts import Command, SourceFile
from projects.scan.readme.kinds import Kind, kind_of, merit, module_of, script_of
from projects.scan.readme.problems import argument_problems, placeholders
from projects.scan.readme.shell import Step, split_steps
from projects.scan.readme.snippets import Snippet, snippets
from projects.scan.tree import Tree, folder_of, is_inside, join

MAX_COMMANDS = 500
MAX_LINE = 5000

_PROMPT = re.compile(
    r"(\([\w.-]+\) ?)?(PS[^>]*>|[A-Z]:\\[^>]*>|[\w.-]+@[\w.-]+\S*? ?[$#%]|\$(?=\s|python)|[>%❯!])\s*"
)
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\xa0": " ", "—": "--", "–": "--"})


def read_commands(tree: Tree, readme: str, files: dict[str, SourceFile]) -> list[Command]:
    """The other kinds in the README's order, then the run commands, best first."""
    terminal = _Terminal(tree, readme, files)
    found: dict[object, Command] = {}
    for snippet in snippets(readme, tree.text(readme)):
        for command in terminal.type(snippet):
            found.setdefault((*command.argv, command.cwd, *command.env.items()), command)
    commands = list(found.values())
    if left_out := commands[MAX_COMMANDS:]:
        tree.warn(f"Only the first {MAX_COMMANDS} commands are kept.", readme, left_out[0].at.line)
    return sorted(
        commands[:MAX_COMMANDS], key=lambda each: (1, -merit(each)) if each.kind == "run" else (0, 0)
    )


def _typed_lines(snippet: Snippet) -> Iterator[tuple[int, str]]:
    """Prompts removed and continuations joined. A line of flags continues even without a backslash."""
    lines: list[tuple[int, str]] = []
    continued = False
    for number, raw in enumerate(snippet.text.translate(_TYPOGRAPHY).split("\n"), snippet.line):
        line = raw.strip()
        if prompt := _PROMPT.match(line):
            line = line[prompt.end() :]
        if continued and line.startswith("#"):
            continue
        line, breaks = re.subn(r"(\\(\s+#.*)?|\s[\^`])$", "", line)
        if lines and (continued or re.match("--[a-z]", line)):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {line}")
        else:
            lines.append((number, line))
        continued = bool(breaks)
    return (entry for entry in lines if len(entry[1]) <= MAX_LINE)


class _Terminal:
    """The working directory and the variables, as the commands so far have left them."""

    def __init__(self, tree: Tree, readme: str, files: dict[str, SourceFile]) -> None:
        self.tree, self.readme, self.files = tree, readme, files
        self.cwd = self.home = folder_of(readme)
        self.moved_here = False
        """The current snippet has a `cd`."""
        self.just_cloned = False
        self.exported: dict[str, str] = {}
        self.variables: dict[str, str] = {}

    def type(self, snippet: Snippet) -> Iterator[Command]:
        self.moved_here = False
        for number, line in _typed_lines(snippet):
            try:
                steps = split_steps(line)
            except ValueError:
                continue
            for step in steps:
                if not step.piped and (kind := self._perform(step, snippet.inline)):
                    yield self._command(kind, step, Location(path=self.readme, line=number), snippet.section)

    def _perform(self, step: Step, inline: bool) -> Kind | None:
        step.argv = [self._expand(word) for word in step.argv]
        step.env = {name: self._expand(value) for name, value in step.env.items()}
        match step.argv:
            case []:
                self.variables |= step.env
            case ["export" | "set", *settings]:
                pairs = dict(setting.split("=", 1) for setting in settings if "=" in setting)
                self.variables |= pairs
                self.exported |= {name: value for name, value in pairs.items() if "$" not in value}
            case ["cd" | "pushd", folder]:
                self._change_folder(folder.replace("\\", "/"))
            case [program, *rest]:
                self.just_cloned |= step.argv[:2] == ["git", "clone"]
                # A file's name alone, or at the head of a description, is a mention.
                described = not any(word.startswith("-") for word in rest[:1])
                if program == script_of(step.argv) and described and not program.startswith("./"):
                    return None
                return None if inline and step.argv == ["make"] else kind_of(step.argv)
        return None

    def _expand(self, word: str) -> str:
        known = {"PWD": ".", "PYTHONPATH": "", **self.variables}
        word = word.replace("$(pwd)", "$PWD").replace("`pwd`", "$PWD")
        return re.sub(r"\$(?:(\w+)|\{(\w+)\})", lambda m: known.get(m[1] or m[2], m[0]), word)[:MAX_LINE]

    def _change_folder(self, folder: str) -> None:
        below_clone = join(self.home, folder.removeprefix("./").partition("/")[2])
        options = [join(self.cwd, folder), join(self.home, folder), below_clone]
        if self.just_cloned:
            options.insert(0, below_clone)
        self.cwd = next((option for option in options if option in self.tree.folders), self.home)
        self.moved_here, self.just_cloned = True, False

    def _command(self, kind: Kind, step: Step, at: Location, section: str) -> Command:
        argv, env = step.argv, self.exported | step.env
        problems = placeholders([*argv, *step.env.values()])
        if "<" in step.redirections:
            problems.append("It reads a file on standard input.")
        cwd, script, spelt = self.cwd, None, script_of(argv)
        if spelt and (place := self._locate(spelt)):
            cwd, script = place
            if script in self.files:
                problems += argument_problems(argv[argv.index(spelt) + 1 :], script, self.files[script])
        elif spelt:
            problems.append(f"{spelt} is not in the repository.")
        elif module := module_of(argv):
            base = module.replace(".", "/")
            cwd, script = self._locate(f"{base}.py") or self._locate(f"{base}/__main__.py") or (cwd, None)
        return Command(
            kind=kind, argv=argv, cwd=cwd, env=env, at=at, script=script, problems=problems, section=section
        )

    def _locate(self, spelt: str) -> tuple[str, str] | None:
        """The folder from which the script is found as spelt, and its path."""
        for folder in (self.cwd, self.home) if self.moved_here else (self.home, self.cwd):
            if (path := join(folder, spelt)) in self.tree:
                return folder, path
        tail = posixpath.normpath(spelt)
        for path in self.tree.by_name.get(posixpath.basename(tail).lower(), []) if is_inside(tail) else []:
            if f"/{path}".endswith(f"/{tail}"):
                return join(".", path.removesuffix(tail)), path
        return None
