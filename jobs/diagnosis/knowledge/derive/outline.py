"""What one source file binds, read from its syntax tree."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# Searched in the text, since walking every function body would take longer than parsing it.
_STRINGS = re.compile(r"""["'](?:[\w.]*\.)?(\w+)["']""")
_STORES = re.compile(r"\.(?:(?<=self\.)(\w+)|(\w+))(?:: [^=\n]+)? = ")
_GLOBALS = re.compile(r" global ([\w, ]+)\r?\n")
_SETATTR = re.compile(r"setattr\(\s*(?!self\b)")
_KEYWORDS = re.compile(r"\b(\w+)=")
_WRITES_GLOBALS = re.compile(
    r"globals\(\)(\[[^\n]*\] *=[^=]|\.update|\.setdefault)|[=(,] *globals\(\)[,)\n]"
    r"|^ {0,8}(locals|vars)\(\)[\[.]|^ {0,8}exec\(|setattr\(\s*(_?sys\.modules|\w*module\b|\w*mod\b)"
    r"|sys\.modules\[__name__\]\s*(\.|$)|@(enum\.)?global_enum",
    re.MULTILINE,
)
_REDIRECTS = re.compile(
    r"sys\.modules\[[^\n]*\] = (?!_LazyModule)|^ *__path__\b|sys\.meta_path|\.install\(\)", re.MULTILINE
)
_RENAMES_PARAMETERS = re.compile(r"legacy|deprecat|alias|renam|compat|kwarg|_args|argparse", re.IGNORECASE)


@dataclass
class Function:
    parameters: set[str]
    mentioned: set[str]
    """Words in its decorators, which may be old names that are still accepted."""
    takes_any: bool


@dataclass
class Class:
    bases: list[str]
    members: dict[str, Function | None] = field(default_factory=dict)
    is_dynamic: bool = False
    fields: set[str] | None = None
    """Set for a dataclass."""


@dataclass
class Reference:
    """A name bound to something else: `path` is dotted, with a leading dot for each relative level."""

    path: str
    is_import: bool = True


Binding = Function | Class | Reference | None


@dataclass
class Outline:
    names: dict[str, Binding] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    exported: set[str] = field(default_factory=set)
    exports_are_literal: bool = False
    strings: frozenset[str] = frozenset()
    own_attributes: frozenset[str] = frozenset()
    """Assigned on `self`."""
    patched: frozenset[str] = frozenset()
    """Assigned on anything else."""
    generated: frozenset[str] = frozenset()
    """Words that a `setattr` in this file may turn into attributes."""
    is_dynamic: bool = False
    redirects: bool = False
    """It may serve submodules that have no file."""


def read_outline(source: bytes) -> Outline | None:
    """None for a file that this Python can't parse."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None
    text = source.decode("utf-8", "replace")
    stores = _STORES.findall(text)
    outline = Outline(
        strings=frozenset(_STRINGS.findall(text)),
        own_attributes=frozenset(own for own, _ in stores),
        patched=frozenset(other for _, other in stores),
        is_dynamic=_has(
            text,
            ("globals()", "locals()", "vars()", "exec(", "setattr(", "modules[", "global_enum"),
            _WRITES_GLOBALS,
        ),
        redirects=_has(text, ("sys.modules", "__path__", "meta_path", ".install()"), _REDIRECTS),
    )
    if _has(text, ("setattr(",), _SETATTR):
        outline.generated = outline.strings | frozenset(_KEYWORDS.findall(text))
    if "global " in text:
        outline.strings |= frozenset(re.findall(r"\w+", " ".join(_GLOBALS.findall(text))))
    for statement in _statements(tree.body):
        _bind(outline.names, statement)
        _note(outline, statement)
    # A second mention, even inside a function, may extend the list.
    outline.exports_are_literal &= text.count("__all__") == 1
    return outline


def _has(text: str, hints: tuple[str, ...], pattern: re.Pattern[str]) -> bool:
    """The hints spare most files the slower pattern."""
    return any(hint in text for hint in hints) and bool(pattern.search(text))


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Every statement that may run in this scope, whichever branch it is in."""
    for statement in body:
        yield statement
        if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for handler in getattr(statement, "handlers", []):
                yield from _statements(handler.body)
            for block in ("body", "orelse", "finalbody"):
                yield from _statements(getattr(statement, block, []))


def _bind(names: dict[str, Binding], statement: ast.stmt) -> None:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            names[statement.name] = _function(statement, names.get(statement.name))
        case ast.ClassDef():
            names[statement.name] = _class(statement)
        case ast.Import():
            for alias in statement.names:
                top = alias.name.partition(".")[0]
                names[alias.asname or top] = Reference(alias.name if alias.asname else top)
        case ast.ImportFrom():
            for alias in statement.names:
                if alias.name != "*":
                    names[alias.asname or alias.name] = Reference(_imported(statement, alias.name))
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name() | ast.Attribute() as value):
            names[name] = Reference(ast.unparse(value), is_import=False)
        case ast.Assign() | ast.AnnAssign():
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                stored = (node for node in ast.walk(target) if isinstance(node, ast.Name))
                names.update({node.id: None for node in stored if isinstance(node.ctx, ast.Store)})


def _imported(statement: ast.ImportFrom, name: str) -> str:
    return "." * statement.level + ".".join(filter(None, (statement.module, name)))


def _note(outline: Outline, statement: ast.stmt) -> None:
    match statement:
        case ast.ImportFrom(names=[ast.alias(name="*")]):
            outline.stars.append(_imported(statement, ""))
        case ast.FunctionDef(name="__getattr__"):
            outline.is_dynamic |= not _looks_in_own_table(statement, outline)
        case ast.Assign(targets=[ast.Name(id="__all__")], value=ast.List(elts=items) | ast.Tuple(elts=items)):
            outline.exports_are_literal = all(isinstance(item, ast.Constant) for item in items)
            outline.exported |= _strings(statement)
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr(value=ast.Call()):
            words = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
            outline.is_dynamic |= "__getattr__" in words
            if "__all__" in words:
                outline.exported |= _strings(statement)
        case ast.ImportFrom():
            outline.is_dynamic |= any((a.asname or a.name) == "__getattr__" for a in statement.names)


def _looks_in_own_table(hook: ast.FunctionDef, outline: Outline) -> bool:
    """Whether a module's `__getattr__` refuses every name that its file does not spell out."""
    tests = [node.test for node in ast.walk(hook) if isinstance(node, ast.If)]
    tables = [
        c for test in tests for n in ast.walk(test) if isinstance(n, ast.Compare) for c in n.comparators
    ]
    borrowed = any(
        isinstance(table, ast.Attribute | ast.Call)
        or (isinstance(table, ast.Name) and isinstance(outline.names.get(table.id), Reference))
        for table in tables
    )
    delegates = any(isinstance(statement, ast.Try | ast.For) for statement in hook.body)
    return isinstance(hook.body[-1], ast.Raise) and not borrowed and not delegates


def _strings(node: ast.AST) -> set[str]:
    constants = (child.value for child in ast.walk(node) if isinstance(child, ast.Constant))
    return {value for value in constants if isinstance(value, str) and value.isidentifier()}


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef, earlier: Binding) -> Function:
    """Overloads and definitions in other branches add up."""
    arguments = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
    function = Function({a.arg for a in arguments} - {"self", "cls"}, set(), node.args.kwarg is not None)
    for decorator in node.decorator_list:
        if isinstance(decorator, ast.Call):
            function.mentioned |= _strings(decorator) | {k.arg for k in decorator.keywords if k.arg}
            # A decorator built by a factory may add parameters, as SciPy's do with `axis`.
            function.takes_any |= ast.unparse(decorator.func).endswith("factory")
        elif _RENAMES_PARAMETERS.search(name := ast.unparse(decorator)) and "positional" not in name:
            function.takes_any = True
    if isinstance(earlier, Function):
        function.parameters |= earlier.parameters
        function.mentioned |= earlier.mentioned
        function.takes_any |= earlier.takes_any
    return function


def _class(node: ast.ClassDef) -> Class:
    names: dict[str, Binding] = {}
    for statement in _statements(node.body):
        _bind(names, statement)
    metaclass = any(k.arg == "metaclass" and "ABCMeta" not in ast.unparse(k.value) for k in node.keywords)
    is_dataclass = any("dataclass" in ast.unparse(decorator)[:40] for decorator in node.decorator_list)
    annotated = {ast.unparse(s.target) for s in node.body if isinstance(s, ast.AnnAssign)}
    return Class(
        bases=[ast.unparse(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases],
        members={name: value if isinstance(value, Function) else None for name, value in names.items()},
        is_dynamic=metaclass or "__getattr__" in names or "__getattribute__" in names,
        fields=annotated if is_dataclass else None,
    )
