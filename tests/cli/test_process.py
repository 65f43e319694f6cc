"""What shows only in a real process: pipes, terminals, signals, imports and memory."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")
COMMAND = [sys.executable, "-m", "exactdice"]


def streaming():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, "digits", "1/e", "--stream"], **pipes)


def test_a_closed_pipe_ends_a_stream_quietly():
    with streaming() as process:
        assert process.stdout.read(12) == b"0.3678794411"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_ctrl_c_ends_quietly():
    with streaming() as process:
        process.stdout.read(12)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGINT)


def on_a_terminal(*arguments):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown = b""
    with subprocess.Popen(arguments, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    return shown.decode()


def test_a_terminal_gets_long_fractions_shortened_unless_full():
    assert "digits)..." in (short := on_a_terminal(*COMMAND, "snake", "1000")) and "--full" in short
    assert "digits)..." not in on_a_terminal(*COMMAND, "snake", "1000", "--full")


def test_progress_shows_on_a_terminal_and_not_in_a_pipe():
    code = (
        "from exactdice.arith import progress; progress._QUIET_SECONDS = -1\n"
        "import exactdice; exactdice.card_trick(deck={1: 4, 2: 4})"
    )
    assert "counting hands" in on_a_terminal(sys.executable, "-c", code)
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""


def test_the_snake_starts_without_the_heavy_imports():
    code = "import sys, exactdice.cli as c; c.main(['snake', '50']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "gmpy2" in loaded
    assert not {"sympy", "mpmath", "numpy", "matplotlib", "tqdm"} & set(loaded)
    assert not {"python_calamine", "exactdice.tables.matrices"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    "line", ["snake 1e12 --full", "digits pi --count 1e12", "repeat 1e9 --full", "until total 1e9"]
)
def test_refusals_hold_under_a_memory_cap(line):
    capped = ["bash", "-c", 'ulimit -v 2000000; exec "$@"', "bash", *COMMAND, *line.split()]
    result = subprocess.run(capped, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (3, "", 1)
