"""Hard-coded CUDA, rewritten to use a GPU where there is one and the CPU elsewhere."""

import ast
import re
from collections.abc import Iterator

from jobs.planning.facts import Plan
from jobs.repair.rewrites.keywords import add_keyword, calls_of
from jobs.repair.rewrites.patching import rewritten, running_code, settings_files
from jobs.repair.rewrites.shapes import fill, reshape
from jobs.repair.rewrites.source import Source
from jobs.repair.situation import Situation

_SUMMARY = "Let hard-coded CUDA fall back on the CPU"
_HAS_GPU = "{torch}.cuda.is_available()"
_DEVICE = f"'cuda' if {_HAS_GPU} else 'cpu'"
_TYPES = ("Float", "Double", "Half", "Long", "Int", "Short", "Byte", "Char", "Bool")
_WITHOUT_GPU = {
    "set_device": "None",
    "synchronize": "None",
    "reset_peak_memory_stats": "None",
    "reset_max_memory_allocated": "None",
    "current_device": "'cpu'",
    "get_device_name": "'cpu'",
}
_SHAPES = {
    "$x.cuda()": f"$x.to({_DEVICE})",
    "$x.cuda(*$rest)": f"$x.to({_DEVICE})",
    "$x.pin_memory()": f"($x.pin_memory() if {_HAS_GPU} else $x)",
    **{
        f"torch.cuda.{name}(*$rest)": f"({{torch}}.cuda.{name}(*$rest) if {_HAS_GPU} else {instead})"
        for name, instead in _WITHOUT_GPU.items()
    },
    **{
        f"torch.cuda.{kind}Tensor": f"({{torch}}.cuda if {_HAS_GPU} else {{torch}}).{kind}Tensor"
        for kind in _TYPES
    },
    **{
        f"'torch.cuda.{kind}Tensor'": f"('torch.cuda.{kind}Tensor' if {_HAS_GPU} else 'torch.{kind}Tensor')"
        for kind in _TYPES
    },
}
_DEVICE_NAME = re.compile(r"cuda(:(\d*|%[ds]|\{\w*\}))?")
_DEVICE_SETTING = r"""(?im)(device["']?\s*[:= ]\s*["']?)cuda(:\d+)?\b"""
_CPU_FLAG = re.compile(r"(?i)(^|=)cpu$|^--?(no[-_]?(cuda|gpu)|(use[-_]?)?cpu)$")


def use_cpu(situation: Situation) -> Iterator[Plan]:
    case = situation.case
    if situation.caused_by("cuda_unavailable") and not case.machine.gpus and _uses_torch(situation):
        yield from rewritten(situation, _SUMMARY, fall_back_on_cpu)
        yield from rewritten(situation, "Set the device to the CPU", _set_cpu, paths=settings_files(case))


def foresee_cpu(situation: Situation) -> Iterator[Plan]:
    """An unguarded call may come only after hours of training."""
    case = situation.case
    unguarded = any(file.unguarded_gpu for file in case.files.values())
    if (
        unguarded
        and case.machine.gpus == []
        and _uses_torch(situation)
        and not any(map(_CPU_FLAG.search, case.argv))
    ):
        yield from rewritten(situation, _SUMMARY, fall_back_on_cpu)


def _uses_torch(situation: Situation) -> bool:
    files = (situation.case.scan.files[path] for path in running_code(situation.case))
    return any(each.module.partition(".")[0] == "torch" for file in files for each in file.imports)


def _set_cpu(source: Source) -> None:
    source.substitute(_DEVICE_SETTING, lambda match: f"{match[1]}cpu")


def fall_back_on_cpu(source: Source) -> None:
    guarded = _guarded_nodes(source)
    for device in _devices(source):
        if device not in guarded:
            source.replace(device, fill(source, f"($x if {_HAS_GPU} else 'cpu')", {"x": source.code(device)}))
    for call in calls_of(source, ["torch.load"]):
        if len(call.args) == 1 and not any(each.arg == "map_location" for each in call.keywords):
            add_keyword(source, call, "map_location", fill(source, f"None if {_HAS_GPU} else 'cpu'", {}))
    reshape(source, _SHAPES, skip=guarded.__contains__)


def _guarded_nodes(source: Source) -> set[ast.AST]:
    """Whatever lies under a condition that asks torch for a GPU, directly or through a variable."""
    checks = {"is_available", "device_count"}
    for node in source.nodes:
        if isinstance(node, ast.Assign) and checks & _names_in(node.value):
            checks |= {source.resolve(target).rpartition(".")[2] for target in node.targets}
    branches = (node for node in source.nodes if isinstance(node, (ast.If, ast.IfExp)))
    return {inner for node in branches if checks & _names_in(node.test) for inner in ast.walk(node)}


def _names_in(node: ast.expr) -> set[str]:
    """Variables and last attributes: of `torch.cuda.is_available()`, not `cuda`."""
    inner = {each.value for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    named = (
        each for each in ast.walk(node) if isinstance(each, (ast.Name, ast.Attribute)) and each not in inner
    )
    return {each.id if isinstance(each, ast.Name) else each.attr for each in named}


def _devices(source: Source) -> Iterator[ast.expr]:
    """Expressions that name a GPU, such as `"cuda:" + n`, where they are used as a device."""
    for node in source.nodes:
        if isinstance(node, ast.Constant) and _DEVICE_NAME.fullmatch(str(node.value)):
            whole = _whole_string(source, node)
            if _is_device(source, whole):
                yield whole


def _whole_string(source: Source, node: ast.expr) -> ast.expr:
    match parent := source.parents[node]:
        case ast.JoinedStr() | ast.BinOp() | ast.Attribute(attr="format"):
            return _whole_string(source, parent)
        case ast.Call(func=function) if function is node:
            return parent
    return node


def _is_device(source: Source, node: ast.expr) -> bool:
    match source.parents[node]:
        case ast.Call(func=ast.Attribute(attr=name), args=arguments):
            is_default = name in ("get", "getenv") and node is not arguments[0]
            return is_default or name in ("to", "device", "load", "set_default_device")
        case ast.keyword(arg=name):
            return name in ("device", "map_location", "default")
        case ast.Dict(values=values):
            return node in values
        case ast.Assign() | ast.AnnAssign() | ast.Return() | ast.IfExp() | ast.arguments():
            return True
    return False
