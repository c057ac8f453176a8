"""The command that should produce a result."""

from projects.scan.claims.cues import cue
from projects.scan.claims.figures import Figure, meaning
from projects.scan.facts import Command
from projects.scan.vocabulary import words

_MODEL_SIZES = {"nano", "tiny", "small", "medium", "base", "large", "huge"}


def telling_words(figure: Figure) -> tuple[str, ...]:
    """Of its labels, the words that may also be among a command's arguments."""
    text = cue("own").sub("", " ".join(figure.labels))
    telling = {*meaning(text).tags, *words(" ".join(each[0] for each in cue("data_set").finditer(text)))}
    return tuple(dict.fromkeys(word for word in words(text) if word in telling))


class Producers:
    def __init__(self, commands: list[Command], readme: str, figures: list[Figure]) -> None:
        self.readme = readme
        self.commands = [(each, _argument_words(each)) for each in commands if each.kind == "run"]
        self.subjects: dict[int, set[str]] = {}
        for figure in figures:
            self.subjects.setdefault(figure.block.line, set()).update(telling_words(figure))

    def of(self, figure: Figure) -> Command | None:
        """None where every command is for another row, column or data set."""
        wanted = set(telling_words(figure))
        others = self.subjects[figure.block.line] - wanted
        heading = set(meaning("".join(figure.block.headings[:-1][:1])).tags)
        ranked = []
        for place, (command, said) in enumerate(self.commands):
            line = (command.at.line or 0) if command.at.path == self.readme else -1
            in_row = line == figure.line
            if not in_row and _is_for_another(said, wanted, others):
                continue
            just_above = line if figure.block.section_line <= line <= figure.line else 0
            printed_it = just_above if figure.block.kind == "code" else 0
            fit = (
                in_row,
                _fit(said, wanted),
                -len(said & others),
                printed_it,
                _fit(said, heading),
                bool(just_above),
            )
            ranked.append((fit, -place, command))
        return max(ranked, key=lambda each: each[:2])[2] if ranked else None


def _argument_words(command: Command) -> set[str]:
    """Tables shorten `tiny` to T."""
    said = set(words(" ".join(command.argv[1:])))
    return said | {word[0] for word in said & _MODEL_SIZES}


def _fit(said: set[str], wanted: set[str]) -> int:
    """A number counts only along with a word. `cite` fits `citeseer`."""
    shared = {
        word
        for word in wanted
        if word in said or (len(word) > 3 and any(each.startswith(word) for each in said))
    }
    return len(shared) if any(map(str.isalpha, shared)) else 0


def _is_for_another(said: set[str], wanted: set[str], others: set[str]) -> bool:
    if any(word.isalpha() and len(word) > 2 for word in said & others):
        return _fit(said, wanted) <= _fit(said, others)
    # CIFAR-10 against CIFAR-100, or ViT-S against ViT-B
    return bool(_fit(said, wanted) and wanted - said and said & others)
