"""Print the table of docs/performance.md. Any arguments pick the rows that contain them."""

import json
import math
import os
import subprocess
import sys
import time
from typing import NamedTuple

SHORT_SECONDS = 3


class Row(NamedTuple):
    """`ratio` is the least of the peer's time over ours; below 1 it allows us to be slower."""

    work: str
    ours: tuple
    peer_name: str = ""
    peer: tuple = ()
    ratio: float = 0
    megabytes: float = math.inf
    seconds: float = math.inf
    same_answer: bool = True


def snake(sides, n, peer_name, peer, ratio, **more):
    work = f"`Snake({'' if sides == 6 else sides}).cdf({n})`"
    return Row(
        work, ("ours.snake", sides, n), peer_name, (f"peers.{peer}", sides, n), ratio, **more
    )


def chain(name, size, ratio, job="chain_mean"):
    work = f"mean of {name}({size}){', solving only' * (job != 'chain_mean')}"
    return Row(work, (f"ours.{job}", name, size), "Storm", ("peers.storm", name, size), ratio)


PI, E = ("ours.digits", "1/pi", 10**6), ("ours.digits", "1/e", 10**6)
MEAN = ("ours.repeat_mean", 10**5)
ROWS = [
    snake(6, 10**4, "matrix formula in sympy", "sympy_formula", 500),
    snake(6, 10**5, "FLINT matrix power", "matrix_power", 50),
    snake(6, 10**6, "FLINT x^n modulo the polynomial", "polynomial_power", 1.3, megabytes=300),
    snake(20, 1000, "FLINT matrix power", "matrix_power", 5),
    Row("`FirstRepeat(10**5).mean`", MEAN, "Horner on GMP", ("peers.horner_mean", 10**5), 10),
    Row(
        "`FirstRepeat(10**6).mean`",
        ("ours.repeat_mean", 10**6),
        *("itself at 10^5", MEAN, 1 / 25, 500),
        same_answer=False,
    ),
    Row("10^6 base-6 digits of 1/π", PI, "mpmath", ("peers.mpmath_digits", "1/pi", 10**6), 2),
    Row("10^6 base-6 digits of 1/π", PI, "Arb on one thread", ("peers.arb_digits", 10**6), 1.2),
    Row("10^6 base-6 digits of 1/e", E, "mpmath", ("peers.mpmath_digits", "1/e", 10**6), 1.3),
    Row(
        "10^7 base-6 digits of 1/π",
        ("ours.digits", "1/pi", 10**7),
        *("itself at 10^6", PI, 1 / 20, 500),
        same_answer=False,
    ),
    Row("`stream` to 10^6 digits", ("ours.stream", "1/pi", 10**6), "`digits`", PI, 1 / 4),
    Row("`stream` to the first digit", ("ours.first_digit", "1/pi"), seconds=0.1),
    chain("board", 1000, 10),
    chain("grid", 30, 10),
    chain("ruin", 10000, 10),
    chain("collect", 15, 1, "chain_solving"),
    Row("mean of board(3000)", ("ours.chain_mean", "board", 3000), megabytes=1000),
    Row("10^6 samples of 100 weights", ("ours.sampling",), "fldr", ("peers.fldr_sampling",), 1),
    Row(
        "`exactdice snake 50`, whole process",
        ("-m", "exactdice", "snake", "50"),
        *("`import sympy`", ("-c", "import sympy"), 1 / 0.6),
        same_answer=False,
    ),
    Row("`card_trick(court=5)`", ("ours.deck", 5), megabytes=500, seconds=30),
    Row("`card_trick(court=10)`", ("ours.deck", 10), megabytes=500, seconds=30),
    Row("median of the d4-to-d20 ladder", ("ours.ladder_median",), seconds=10),
    Row("medians for 365 days, k = 2 to 20", ("ours.birthday_medians",), seconds=60),
    Row("mean repeat for 366 weights", ("ours.loaded_birthdays",), seconds=1),
    Row("answers for 10^12 dice and 2^256 sides", ("ours.huge_sizes",), seconds=1),
]


def once(job):
    """Return the seconds, the peak megabytes and a digest of the answer."""
    if job[0].startswith("-"):
        began = time.perf_counter()
        subprocess.run([sys.executable, *job], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began, 0, ""
    command = [sys.executable, "-m", "tests.benchmarks.job", job[0], json.dumps(job[1:])]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return tuple(json.loads(output.splitlines()[-1]))


def best(*jobs):
    """Return the best of three runs of each short job. They take turns, to share any noise."""
    runs = [[once(job)] for job in jobs]
    for _ in range(2):
        for job, own in zip(jobs, runs, strict=True):
            if own[0][0] <= SHORT_SECONDS:
                own.append(once(job))
    return list(map(min, runs))


def ratio_text(ratio, figures):
    return f"{ratio:.{figures}g}x faster" if ratio >= 1 else f"{1 / ratio:.{figures}g}x the time"


def measured(row):
    (seconds, megabytes, answer), *peers = best(*filter(None, [row.ours, row.peer]))
    is_met = megabytes <= row.megabytes and seconds <= row.seconds
    targets = [f"{row.seconds} s"] * (row.seconds < math.inf)
    targets += [f"{row.megabytes} MB"] * (row.megabytes < math.inf)
    versus = ["", "", ""]
    for theirs, _, their_answer in peers:
        if row.same_answer and answer != their_answer:
            sys.exit(f"{row.work}: the answer differs from that of {row.peer_name}")
        is_met &= theirs / seconds >= row.ratio
        targets.insert(0, ratio_text(row.ratio, 3))
        versus = [row.peer_name, f"{theirs:.3g} s", ratio_text(float(f"{theirs / seconds:.3g}"), 4)]
    memory = f"{megabytes:.0f} MB" if megabytes else ""
    verdict = "met" if is_met else "**missed**"
    return [row.work, f"{seconds:.3g} s", memory, *versus, ", ".join(targets), verdict]


def main(words):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or else every start would compile sympy
    columns = ["Work", "Time", "Peak", "Peer", "Its time", "Ratio", "Target", "Result"]
    print("|", " | ".join(columns), "|")
    print("|" + "---|" * len(columns))
    for row in ROWS:
        if not words or any(word in row.work for word in words):
            print("|", " | ".join(measured(row)), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
