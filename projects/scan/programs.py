"""The console scripts that the repository's packaging declares."""

import re

from projects.scan.facts import Program
from projects.scan.tree import Tree, join

_PACKAGING = ("setup.py", "setup.cfg", "pyproject.toml")
# All three formats spell one as `name = module:function`, give or take quotes.
_DECLARATION = re.compile(
    r"""(?<![\w.-])(\w[\w.-]{0,60})["']? *= *["']?([A-Za-z_][\w.]{0,200}) *: *([A-Za-z_][\w.]*)""", re.ASCII
)


def find_programs(tree: Tree) -> dict[str, Program]:
    text = "\n".join(tree.text(path) for path in _PACKAGING if path in tree)
    found = {}
    for name, module, function in _DECLARATION.findall(text):
        for root in (".", "src"):
            base = join(root, module.replace(".", "/"))
            if file := next((path for path in (f"{base}.py", f"{base}/__init__.py") if path in tree), None):
                found[name] = Program(module=module, function=function, root=root, file=file)
    return found
