"""One failure as it looks after other programs, and people, have handled it."""

import pytest

FILES = {"train.py": "import net\n", "net.py": "size = width\n"}
LINES = [
    "Traceback (most recent call last):",
    '  File "/home/a/proj/train.py", line 1, in <module>',
    "    import net",
    '  File "/home/a/proj/net.py", line 1, in <module>',
    "    size = width",
    "ValueError: bad width",
]
PLAIN = "\n".join(LINES) + "\n"
PREFIXES = [
    "[rank1]: ",
    "[default0]:",
    " 3: ",
    "node-2: ",
    "[1,0]<stderr>:",
    "\x1b[36m(train pid=71, ip=10.0.0.2)\x1b[0m ",
    "2024-05-01T10:00:0{}.1234567Z ",
    "[2024-05-01 10:00:0{},120] [ERROR] ",
    "(EngineCore_0 pid=5) ERROR 05-01 10:00:0{} [core.py:70] ",
    "#9 1.2{} ",
    "web_1  | ",
    "> ",
    "      ",
    "\x1b[31m",
    "[0;31m",
]
DIALECTS = {
    "old IPython": """\
        ValueError                                Traceback (most recent call last)
        ~\\proj\\train.py in <module>()
        ----> 1 import net
              2 net.go()

        ~\\proj\\net.py in build(a,
            b)
        ----> 1 size = width

        ValueError: bad width
        """,
    "Colab": """\
        ValueErrorTraceback (most recent call last)
        /content/proj/train.py in <cell line: 1>()
        ----> 1 import net

        1 frames
        /content/proj/net.py in <module>
        ----> 1 size = width

        ValueError: bad width

        ---------------------------------------------------------------------------
        NOTE: If your import is failing due to a missing package, you can
        """,
    "nbclient": """\
        Traceback (most recent call last):
          File "/v/site-packages/nbclient/client.py", line 918, in _check_raise_for_error
            raise CellExecutionError.from_cell_and_msg(cell, exec_reply_content)
        nbclient.exceptions.CellExecutionError: An error occurred while executing the following cell:
        ------------------
        %run train.py
        ------------------

        ValueError                                Traceback (most recent call last)
        File ~/proj/train.py:1
        ----> 1 import net

        File ~/proj/net.py:1, in build()
        ----> 1 size = width

        ValueError: bad width
        ValueError: bad width
        """,
    "rich": """\
        ╭─ Traceback (most recent call last) ─╮
        │ /home/a/a-long-folder-name/proj/tra │
        │ in.py:1 in <module>                 │
        │                                     │
        │ ❱ 1 import net                      │
        │ ╭──── locals ────╮                  │
        │ │ a = 'b.py:1 in c'                 │
        │ ╰────────────────╯                  │
        │ /home/a/a-long-folder-name/proj/net │
        │ .py:1 in                            │
        │ build                               │
        │                                     │
        │ ❱ 1 │   size = width                │
        ╰─────────────────────────────────────╯
        ValueError: bad width
        """,
    "spawn": "Traceback (most recent call last):\n"
    '  File "/v/site-packages/torch/multiprocessing/spawn.py", line 160, in join\n'
    "torch.multiprocessing.spawn.ProcessRaisedException: \n\n"
    f"-- Process 0 terminated with the following error:\n{PLAIN}",
    "Ray": "ray.exceptions.RayTaskError(ValueError): ray::f() (pid=1, ip=10.0.0.2)\n" + "\n".join(LINES[1:]),
    "Keras": "ValueError: in user code:\n\n" + "".join(f"  {line}\n" for line in LINES[1:]),
    "transformers": f"{PLAIN}\nThe above exception was the direct cause of the following exception:\n\n"
    'Traceback (most recent call last):\n  File "/v/site-packages/transformers/utils.py", line 9, in get\n'
    "    raise RuntimeError(\nRuntimeError: Failed to import transformers.x because of the following error",
    "pip": "  ╰─> [6 lines of output]\n" + "".join(f"      {line}\n" for line in [*LINES, "[end of output]"]),
    "fenced": f"I get this:\n```python\n{PLAIN}```\nAny idea?",
    "flattened": "\n".join(line.strip() for line in LINES),
    "one paragraph": " ".join(line.strip() for line in LINES),
    "glued to another rank's": PLAIN.rstrip() + LINES[-1],
    "split by another rank": PLAIN.replace("ValueError", "ValueError\n"),
    "Hydra": f"{PLAIN}\nThe above exception was the direct cause of the following exception:\n\n{LINES[0]}\n"
    '  File "/v/site-packages/hydra/a.py", line 9, in call\n    raise InstantiationException(msg) from e\n'
    "hydra.errors.InstantiationException: Error in call to target 'net.Net':\nValueError('bad width')",
    "headless": "\n".join(LINES[1:]),
    "quoted and headless": "\n".join(f"> {line}" for line in LINES[1:]),
    "after a bar": f" 10%|█ | 1/9 [00:01<00:09,  1it/s]\r 20%|█ | 2/9 [00:02<00:08,  1it/s]{PLAIN}",
    "interleaved": "".join(f"{line}\n{line}\n" for line in LINES),
    "ranks": "".join(
        f"[rank0]: {line.replace('ValueError: bad width', 'BrokenPipeError: gone')}\n[rank1]: {line}\n"
        for line in LINES
    ),
    "carriage returns": PLAIN.replace("\n", "\r"),
}


def assert_read(failure):
    fault = failure.fault
    assert (fault.type, fault.message) == ("ValueError", "bad width")
    own = [(frame.file, frame.line, frame.code) for frame in fault.frames if frame.file]
    assert own == [("train.py", 1, "import net"), ("net.py", 1, "size = width")]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_prefixes(read, prefix):
    log = "".join(f"{prefix.format(index)}{line}\n" for index, line in enumerate(LINES))
    failure = read(log.encode(), FILES)
    assert_read(failure)
    assert (failure.lines[-1].number, failure.lines[-1].text.strip()) == (6, LINES[-1])


@pytest.mark.parametrize("name", DIALECTS)
def test_dialects(read, name):
    assert_read(read(DIALECTS[name], FILES))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(read, encoding):
    failure = read(f"café\n{PLAIN}".replace("\n", "\r\n").encode(encoding), FILES)
    assert_read(failure)
    assert (failure.lines[0].text, failure.fault.log_line) == ("café", 7)


def test_only_the_exception_line(read):
    fault = read("urllib.error.HTTPError: HTTP Error 403: Forbidden").fault
    assert (fault.type, fault.qualified_type, fault.frames) == ("HTTPError", "urllib.error.HTTPError", [])


def test_the_stack_that_tensorflow_quotes_is_not_the_faults(read):
    log = PLAIN.replace("bad width", "Graph execution error:") + (
        "\nDetected at node 'a' defined at (most recent call last):\n"
        '    File "other.py", line 3, in <module>\n      fit()\nNode: a\nOOM when allocating tensor\n'
    )
    fault = read(log).fault
    assert fault.message.endswith("OOM when allocating tensor")
    assert len(fault.frames) == 2


@pytest.mark.parametrize("rest", ["epoch 1 loss 0.3\nexitcode  : -9 (pid: 1)", "reading the corpus\nKilled"])
def test_a_survived_traceback_does_not_explain_a_kill(read, rest):
    failure = read(PLAIN.replace("<module>", "report") + rest)
    assert (failure.fault, failure.signal) == (None, 9)


def test_output_flushed_after_a_fatal_traceback_does_not_excuse_it(read):
    log = PLAIN + "epoch 1 loss 0.3\nsrun: error: n1: task 0: Exited with exit code 1\n"
    assert_read(read(log, FILES))


@pytest.mark.parametrize(
    ("line", "signal"),
    [
        ("run.sh: line 3:  4121 Killed                  python a.py", 9),
        ("zsh: segmentation fault  python a.py", 11),
        ("Illegal instruction (core dumped)", 4),
        ("Process finished with exit code 137 (interrupted by signal 9: SIGKILL)", 9),
        ("  exitcode  : -15 (pid: 1)\n  exitcode  : -7 (pid: 2)", 7),
        (" 20%|█ | 2/9 [00:02<00:08,  1it/s]Killed", 9),
        ("Killed 3 enemies; exit code 1", None),
    ],
)
def test_signals(read, line, signal):
    assert read(line).signal == signal


@pytest.mark.parametrize(
    ("line", "argv"),
    [
        ("(e) a@b:~/p$ CUDA_VISIBLE_DEVICES=0 python a.py --n 'x y' > out", ["python", "a.py", "--n", "x y"]),
        ("PS C:\\p> python .\\a.py", ["python", ".\\a.py"]),
        ("[a@login p]$ bash run.sh", ["bash", "run.sh"]),
        ("!python a.py", ["python", "a.py"]),
        ("python is slow", []),
    ],
)
def test_the_echoed_command(read, line, argv):
    assert read(f"{line}\n{PLAIN}").argv == argv
