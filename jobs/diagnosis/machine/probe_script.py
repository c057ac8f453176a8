"""Runs inside the interpreter that is probed, which may be any from 2.7 on: standard library only.

It writes a line of JSON at each step, so that what was learnt survives a framework that crashes or hangs.
The lines go to the file that it is given, or else to its output.
"""

import sys

if __name__ == "__main__":
    del sys.path[0]  # RunFix's own modules lie there.

import json
import os
import platform

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401 (named in the type comments)


def describe_torch(torch):
    # type: (Any) -> dict[str, Any]
    build = getattr(torch, "version", None)
    cuda = getattr(build, "cuda", None)
    return {
        "cuda": cuda,
        "cpu_only": hasattr(build, "cuda") and not cuda,
        "gpus_seen": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "architectures": getattr(torch.cuda, "get_arch_list", list)(),
    }


def describe_tensorflow(tensorflow):
    # type: (Any) -> dict[str, Any]
    build_info = getattr(tensorflow.sysconfig, "get_build_info", None)
    cuda = build_info().get("cuda_version") if build_info else None
    config = getattr(getattr(tensorflow, "config", None), "experimental", None)
    # Older releases can count GPUs only by taking their memory.
    listing = getattr(config, "list_physical_devices", None)
    return {
        "cuda": cuda if "." in str(cuda) else None,  # On Windows it is part of a DLL's name.
        "cpu_only": not tensorflow.test.is_built_with_cuda(),
        "gpus_seen": len(listing("GPU")) if listing else None,
    }


def examine(name):
    # type: (str) -> dict[str, Any]
    try:
        module = __import__(name)
        described = {"torch": describe_torch, "tensorflow": describe_tensorflow}[name](module)
        return dict(described, version=str(module.__version__))
    except BaseException as error:
        if isinstance(error, ImportError) and str(error).replace("'", "") == "No module named " + name:
            return {"absent": True}
        return {"import_error": type(error).__name__ + ": " + str(error)}


def report(**facts):
    # type: (Any) -> None
    output = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND) if sys.argv[1:] else os.dup(1)
    os.write(output, ("\n" + json.dumps({"runfix": facts}) + "\n").encode())
    os.close(output)


if __name__ == "__main__":
    report(
        python=".".join(map(str, sys.version_info[:3])),
        executable=sys.executable,
        platform=platform.platform(),
        path=sys.path,
    )
    for framework in ("torch", "tensorflow"):
        report(name=framework, importing=True)
        report(name=framework, **examine(framework))
    os._exit(0)  # A framework's threads may never end.
