"""Code that uses a GPU, and whether it asks first."""

import ast
import re

from projects.scan.code.paths import PathReader

_DEVICE = re.compile(r"cuda(:|$)|/(device:)?gpu:", re.IGNORECASE)


class GpuCode:
    def __init__(self) -> None:
        self.lines: dict[int, bool] = {}
        """Each line, and whether a check guards it."""
        # Read as a path, "cuda:%d" % n and f"cuda:{n}" keep their fixed start.
        self._devices = PathReader("")

    def assign(self, name: str, value: str, guarded: bool) -> None:
        self._devices.values[name] = "" if guarded else value

    def call(self, call: ast.Call, name: str, full_name: str, guarded: bool) -> None:
        if full_name == "torch.cuda.is_available":
            self.lines[call.lineno] = True
        elif self._needs_gpu(call, name, full_name):
            self.lines.setdefault(call.lineno, guarded)

    def _needs_gpu(self, call: ast.Call, name: str, full_name: str) -> bool:
        if name == "cuda" or full_name.startswith("cupy."):
            return True
        if full_name.startswith("torch.cuda."):
            return name.endswith("Tensor") or name in ("set_device", "synchronize", "current_device")
        values = [keyword.value for keyword in call.keywords if keyword.arg in ("device", "map_location")]
        if name in ("to", "device"):
            values += call.args[:1]
        return any(_DEVICE.match(self._devices.read(value)) for value in values)
