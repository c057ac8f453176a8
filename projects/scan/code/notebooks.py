"""A notebook's code cells as one Python text."""

import json
import re

_PYTHON_MAGICS = ("%%time", "%%capture", "%%prun")
_NOT_PYTHON = re.compile(r"(\s*)(?:(?:\w+\s*=\s*)?(?:!(?!=)|%[a-zA-Z%])|\?|[\w.]+\?+$|(?:pip|cd|ls) [^=(])")


def code_of(text: str) -> str:
    """Lines count through the code cells. Raises ValueError for what is not a notebook."""
    try:
        notebook = json.loads(text)
        if notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python").lower() != "python":
            return ""
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        sources = [cell.get("source", cell.get("input", "")) for cell in cells if cell["cell_type"] == "code"]
        return "\n".join(_without_magics("".join(source).rstrip("\n")) for source in sources)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it has no list of cells") from error


def _without_magics(cell: str) -> str:
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(_PYTHON_MAGICS):
        return "\n" * cell.count("\n")
    lines, continued = [], False
    for line in cell.split("\n"):
        magic = _NOT_PYTHON.match(line)
        lines.append("" if continued else f"{magic[1]}pass" if magic else line)
        continued = (continued or bool(magic)) and line.endswith("\\")
    return "\n".join(lines)
