"""Which CUDA each installed framework was built for, as far as a list of packages shows."""

import re

from jobs.diagnosis.facts import Framework
from jobs.diagnosis.machine.cuda import default_cuda, numbers
from jobs.diagnosis.machine.packages import Listed

DISTRIBUTIONS = {
    "torch": ("torch",),
    "tensorflow": ("tensorflow-gpu", "tensorflow", "tensorflow-cpu", "tensorflow-macos", "tf-nightly"),
    "jax": ("jaxlib",),
}
_TAG = re.compile(r"(?<![a-z])cu(?:da)?_?(?:(\d{1,2})\.(\d)|(1\d|[7-9])(\d)?(?!\d))")
_NO_CUDA = re.compile(r"cpu|rocm|xpu|^mkl_|^eigen_")
_RUNTIME = re.compile(r"nvidia-cuda-runtime(-cu\d+)?")
_JAX_PLUGIN = re.compile(r"jax-cuda(\d+)-plugin")
_FIRST_TENSORFLOW_WITH_CUDA = (1, 15)


def frameworks_in(packages: list[Listed], *, linux: bool = True) -> list[Framework]:
    """Only on Linux does a wheel with no tag carry CUDA."""
    by_name = {each.name: each for each in packages}
    found = []
    for name, distributions in DISTRIBUTIONS.items():
        if package := next((by_name[each] for each in distributions if each in by_name), None):
            cpu_only = _is_cpu_only(package)
            cuda = None if cpu_only else _stated_cuda(package) or _implied_cuda(name, package, by_name, linux)
            found.append(Framework(name=name, version=package.version or None, cuda=cuda, cpu_only=cpu_only))
    return found


def _label(package: Listed) -> str:
    return f"{package.version.partition('+')[2]} {package.build}".strip()


def _is_cpu_only(package: Listed) -> bool:
    before_cuda = package.name == "tensorflow" and () < numbers(package.version) < _FIRST_TENSORFLOW_WITH_CUDA
    by_name = package.name in ("tensorflow-cpu", "tensorflow-macos") or (before_cuda and not package.build)
    return by_name or bool(_NO_CUDA.search(_label(package)))


def _stated_cuda(package: Listed) -> str | None:
    tag = _TAG.search(_label(package))
    return f"{tag[1] or tag[3]}.{tag[2] or tag[4] or 0}" if tag else None


def _implied_cuda(framework: str, package: Listed, by_name: dict[str, Listed], linux: bool) -> str | None:
    if framework == "jax":
        return next((f"{match[1]}.0" for name in by_name if (match := _JAX_PLUGIN.fullmatch(name))), None)
    if package.build:
        toolkits = [
            by_name[name] for name in ("pytorch-cuda", "cudatoolkit", "cuda-version") if name in by_name
        ]
        return _minor(toolkits[0]) if toolkits else None
    default = default_cuda(framework, package.version) if linux else None
    runtimes = [each for name, each in by_name.items() if _RUNTIME.fullmatch(name)]
    # A runtime may be another framework's, so it counts only for a torch that is new enough to need one.
    if framework == "torch" and len(runtimes) == 1 and numbers(package.version) >= (1, 13):
        return _minor(runtimes[0]) or default
    return default


def _minor(package: Listed) -> str | None:
    return ".".join(map(str, numbers(package.version)[:2])) or None
