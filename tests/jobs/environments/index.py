"""A package index on disk, of tiny packages with upload dates, and shortcuts to plan and build against it."""

import io
import subprocess
import sys
import tarfile
import zipfile
from datetime import date

from jobs.environments.builder import builder_argv
from jobs.environments.facts import BuildRequest, Environment, EnvironmentPlan, Wanted, Wishes
from jobs.environments.planning import plan_environment
from jobs.planning.limits import find_limits
from projects.data import Evidence
from projects.scan.scanner import scan_repository
from projects.sources.facts import History
from tests.repos import write_files

THIS_PYTHON = "{}.{}".format(*sys.version_info)


def write_wheel(folder, name, version, requires=(), tag="py3-none-any"):
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {line}\n" for line in requires)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{module}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{module}.py", f"VERSION = '{version}'\n")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
        )
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path


class LocalIndex:
    def __init__(self, root):
        self.root = root
        self.url = (root / "simple").as_uri()
        for folder in ("simple", "files"):
            (root / folder).mkdir(parents=True)

    def wheel(self, name, version, day="2015-01-01", **options):
        self._list(name, write_wheel(self.root / "files", name, version, **options), day)

    def source(self, name, version, build_code):
        """A source package whose build runs `build_code`, and then fails."""
        backend = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        path = self.root / "files" / f"{name}-{version}.tar.gz"
        with tarfile.open(path, "w:gz") as archive:
            for file, text in {"pyproject.toml": backend, "backend.py": build_code}.items():
                member = tarfile.TarInfo(f"{name}-{version}/{file}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        self._list(name, path, "2015-01-01")

    def _list(self, name, path, day):
        page = self.root / "simple" / name / "index.html"
        page.parent.mkdir(exist_ok=True)
        dated = f' data-upload-time="{day}T12:00:00Z"' if day else ""
        with page.open("a") as links:
            links.write(f'<a href="../../files/{path.name}"{dated}>{path.name}</a>\n')


def plan_for(root, files, state, day="2020-06-01", **wishes):
    scan = scan_repository(write_files(root, files))
    history = History(last_code_commit=date.fromisoformat(day))
    return plan_environment(
        scan, history, ["train.py"], Wishes(**wishes), state, find_limits(scan, root, ["train.py"])
    )


def plan_of(*lines, python=THIS_PYTHON, cutoff="2020-06-01", optional=()):
    wanted = [Wanted(line=line, evidence=Evidence(text=line), optional=line in optional) for line in lines]
    return EnvironmentPlan(python=python, cutoff=cutoff, requirements=wanted)


def start_builder(plan, state, folder, sandbox="none"):
    folder.mkdir(exist_ok=True)
    request = BuildRequest(plan=plan, home=state.root, sandbox=sandbox, result=folder / "result.json")
    (folder / "request.json").write_text(request.model_dump_json())
    return subprocess.Popen(builder_argv(folder / "request.json"), stdout=subprocess.PIPE, text=True)


def build(plan, state, folder, sandbox="none"):
    """The environment, or None if the build failed, and the log."""
    builder = start_builder(plan, state, folder, sandbox)
    log, _ = builder.communicate()
    assert builder.returncode in (0, 1)
    assert "jobs/environments" not in log, log
    return None if builder.returncode else Environment.model_validate_json(
        (folder / "result.json").read_text()
    ), log


def python_says(environment, code):
    return subprocess.check_output([environment.python, "-c", code], text=True).strip()
