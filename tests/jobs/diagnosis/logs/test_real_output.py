"""Logs that the interpreter and its test runners print here and now."""

import pytest

PYTEST = ("-m", "pytest", "-p", "no:cacheprovider")
SUITE = {
    "lib.py": "def share(a, b):\n    return a / b\n",
    "test_lib.py": """\
        from lib import share

        class TestShare:
            def test_none(self):
                assert share(1, 0) == 0

        def test_half():
            assert share(1, 2) == 1
        """,
}


@pytest.fixture(autouse=True)
def _no_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def own(fault):
    return [(frame.file, frame.line) for frame in fault.frames if frame.file]


@pytest.mark.parametrize("style", ["auto", "long", "short", "native"])
def test_pytest_gives_its_first_failure(run, style):
    fault = run(SUITE, *PYTEST, f"--tb={style}", "--color=yes").fault
    assert (fault.type, fault.message) == ("ZeroDivisionError", "division by zero")
    assert fault.test == "test_lib.py::TestShare::test_none"
    assert own(fault) == [("test_lib.py", 5), ("lib.py", 2)]
    assert (fault.frames[-1].function, fault.frames[-1].code) == ("share", "return a / b")


@pytest.mark.parametrize("style", ["long", "no"])
def test_a_bare_assert_is_an_assertion_error(run, style):
    fault = run(SUITE, *PYTEST, f"--tb={style}", "-k", "half").fault
    assert (fault.type, fault.test) == ("AssertionError", "test_lib.py::test_half")
    assert fault.message.startswith("assert 0.5 == 1")


@pytest.mark.parametrize("importer", ["test_lib.py", "conftest.py"])
@pytest.mark.parametrize(
    ("code", "kind"), [("import absent", "ModuleNotFoundError"), ("x = = 1", "SyntaxError")]
)
def test_collection_errors(run, importer, code, kind):
    fault = run({"lib.py": code, importer: "import lib"}, *PYTEST).fault
    assert (fault.type, own(fault)) == (kind, [(importer, 1), ("lib.py", 1)])


def test_unittest(run):
    code = """\
        import unittest
        class T(unittest.TestCase):
            def test_a(self): self.assertEqual(1, 2)
            def test_b(self): self.fail()
        """
    fault = run({"test_x.py": code}, "-m", "unittest").fault
    assert (fault.message, fault.test) == ("1 != 2", "test_x.T.test_a")


def test_a_syntax_error_has_no_header(run):
    fault = run({"main.py": "x = 1\nprint 'a'\n"}).fault
    assert (fault.type, own(fault), fault.frames[0].code) == ("SyntaxError", [("main.py", 2)], "print 'a'")


@pytest.mark.parametrize(
    ("attempt", "handler", "kind"),
    [
        ("import cPickle", "import absent", "ModuleNotFoundError: No module named 'absent'"),
        ("{}['a']", "raise AttributeError('a')", "AttributeError"),
        ("next(iter([]))", "1 / 0", "ZeroDivisionError"),
        ("1 / 0", "raise RuntimeError('training failed')", "ZeroDivisionError"),
        ("f = open('absent')", "f.close()", "FileNotFoundError"),
        ("import absent", "raise ImportError('see the README')", "ModuleNotFoundError"),
    ],
)
def test_which_end_of_a_chain_is_the_cause(run, attempt, handler, kind):
    failure = run({"main.py": f"try:\n    {attempt}\nexcept Exception:\n    {handler}\n"})
    assert f"{failure.fault.type}: {failure.fault.message}".startswith(kind)
    assert len(failure.related) == 1


def test_a_group_gives_its_first_member(run):
    code = """\
        def caught(work):
            try:
                work()
            except Exception as error:
                return error
        raise ExceptionGroup("two", [caught(lambda: 1 / 0), caught(lambda: {}["a"])])
        """
    failure = run({"main.py": code})
    assert (failure.fault.type, failure.fault.message) == ("ZeroDivisionError", "division by zero")
    assert [each.type for each in failure.related] == ["ExceptionGroup"]


@pytest.mark.parametrize("pool", ["multiprocessing.Pool", "concurrent.futures.ProcessPoolExecutor"])
def test_a_pool_gives_its_workers_stack(run, pool):
    code = f"""\
        import multiprocessing, concurrent.futures
        def work(x):
            return 1 / x
        if __name__ == "__main__":
            with {pool}(1) as pool:
                list(pool.map(work, [0]))
        """
    fault = run({"main.py": code}).fault
    assert (fault.message, own(fault)) == ("division by zero", [("main.py", 6), ("main.py", 3)])


def test_a_child_process_is_seen_through(run):
    parent = "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'], check=True)"
    failure = run({"main.py": parent, "child.py": "import absent"})
    assert own(failure.fault) == [("child.py", 1)]
    assert [each.type for each in failure.related] == ["CalledProcessError"]


def test_what_was_logged_or_ignored_is_not_the_cause(run):
    code = """\
        import atexit, traceback, warnings
        class Noisy:
            def __del__(self):
                raise OSError("closed")
        noisy = Noisy()
        atexit.register(lambda: [][0])
        warnings.warn("old", FutureWarning)
        try:
            import absent
        except ImportError:
            traceback.print_exc()
        1 / 0
        """
    failure = run({"main.py": code})
    assert (failure.fault.type, failure.related) == ("ZeroDivisionError", [])
    assert ["FutureWarning: old" in each.text for each in failure.warnings] == [True]


def test_faulthandler(run):
    code = "import faulthandler\ndef crash():\n    faulthandler._sigsegv()\ncrash()"
    failure = run({"main.py": code}, "-X", "faulthandler", "main.py")
    assert (failure.signal, own(failure.fault)) == (11, [("main.py", 4), ("main.py", 3)])


def test_endless_recursion_keeps_both_ends(run):
    fault = run({"main.py": "def a(): b()\ndef b(): a()\na()"}).fault
    assert (fault.type, fault.frames[0].line) == ("RecursionError", 3)
    assert len(fault.frames) <= 200
