"""Per-file results, kept by the digest of path, content and the code that read them."""

import gc
import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from sys import version

from projects.scan.code.reader import read_source
from projects.scan.facts import SourceFile
from projects.scan.tree import Tree
from projects.text import decode

MAX_SOURCES = 10_000
MAX_NOTEBOOK_BYTES = 20_000_000


def read_sources(tree: Tree, folder: Path | None) -> dict[str, SourceFile]:
    paths = [path for path in tree.sizes if path.endswith((".py", ".ipynb"))]
    if left_out := paths[MAX_SOURCES:]:
        tree.warn(f"Only {MAX_SOURCES:,} source files are read; {len(left_out):,} were not.", left_out[0])
    files, fresh = {}, {}
    with closing(_connect(folder)) as store, _collector_paused():
        for path in paths[:MAX_SOURCES]:
            raw = tree.raw(path, MAX_NOTEBOOK_BYTES) if path.endswith(".ipynb") else tree.raw(path)
            if raw is None:
                continue
            key = hashlib.sha256(b"\0".join([_reader_digest(), path.encode(), raw])).digest()
            if known := _look_up(store, key):
                files[path] = known
            else:
                files[path] = fresh[key] = read_source(path, decode(raw))
        if folder:
            rows = [(key, source.model_dump_json(exclude_defaults=True)) for key, source in fresh.items()]
            with suppress(sqlite3.Error), store:
                store.executemany("INSERT OR REPLACE INTO sources VALUES (?, ?)", rows)
    return files


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Syntax trees have no cycles, yet their many nodes keep setting off the cycle collector."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _connect(folder: Path | None) -> sqlite3.Connection:
    """A cache that is locked, damaged or read-only costs time and nothing else."""
    store = sqlite3.connect(":memory:")
    if folder:
        with suppress(OSError, sqlite3.Error):
            folder.mkdir(parents=True, exist_ok=True)
            with closing(store):
                store = sqlite3.connect(folder / "sources.sqlite3")
            store.execute("CREATE TABLE IF NOT EXISTS sources (key BLOB PRIMARY KEY, facts TEXT)")
    return store


def _look_up(store: sqlite3.Connection, key: bytes) -> SourceFile | None:
    try:
        row = store.execute("SELECT facts FROM sources WHERE key = ?", [key]).fetchone()
        return SourceFile.model_validate_json(row[0]) if row else None
    except (sqlite3.Error, ValueError):
        return None


@cache
def _reader_digest() -> bytes:
    package = Path(__file__).parent.parent
    files = sorted([*package.rglob("*.py"), *package.glob("*.toml")])
    return hashlib.sha256(version.encode() + b"".join(file.read_bytes() for file in files)).digest()
