"""conda's environment files."""

import yaml

from projects.data import Location
from projects.scan.manifests.collector import Collector
from projects.scan.manifests.conda_specs import add_conda
from projects.scan.manifests.requirements import read_line
from projects.scan.tree import Tree


def read_conda(tree: Tree, path: str, into: Collector) -> None:
    def at(node: yaml.Node) -> Location:
        return Location(path=path, line=node.start_mark.line + 1)

    for item in _items(yaml.compose(tree.text(path).expandtabs(2), yaml.BaseLoader), "dependencies"):
        if isinstance(item, yaml.ScalarNode):
            add_conda(item.value, at(item), into)
            continue
        for entry in _items(item, "pip") or [item]:
            if isinstance(entry, yaml.ScalarNode):
                read_line(tree, entry.value, at(entry), into, set())
            else:
                into.skip("An entry that is neither a package nor a pip list", at(entry))


def _items(mapping: yaml.Node | None, key: str) -> list[yaml.Node]:
    for name, value in mapping.value if isinstance(mapping, yaml.MappingNode) else []:
        if name.value == key and isinstance(value, yaml.SequenceNode):
            return list(value.value)
    return []
