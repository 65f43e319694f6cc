"""Print the table of docs/performance.md, and then the rows that fall short of their targets.

Any arguments pick the rows that contain them.
"""

import functools
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

SHORT_SECONDS = 3
FIRST_RELEASE = "462921f"  # 0.1.0
SECOND_RELEASE = "0f031ae"  # 0.2.0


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


def released(work, job, ratio, **more):
    return Row(work, job, "exactdice 0.1.0", (FIRST_RELEASE, *job), ratio, **more)


def protocol(work, name, size, ratio):
    ours, peer = ("protocols.solving", name, size), ("peers.storm_protocol", name, size)
    return Row(f"{work}: {name}({size}), solving only", ours, "Storm", peer, ratio)


def exploring(name, size):
    job = "protocols.exploring", name, size
    work = f"making {name}({size}) from dicts of Fractions"
    return Row(work, job, "exactdice 0.2.0", (SECOND_RELEASE, *job), 5)


def best_play(work, name, size, ratio):
    ours, peer = ("newer.best_solving", name, size), ("peers.storm_play", name, size)
    return Row(f"{work}, solving only", ours, "Storm", peer, ratio)


def yahtzee(work, job, times, **more):
    ours, peer = (f"yahtzee.{job}",), ("yahtzee.bare_steps",)
    return Row(f"Yahtzee, {work}", ours, "bare steps", peer, 1 / times, same_answer=False, **more)


def bare(work, job, name, size, times, **more):
    peer = "peers.bare_steps", name, size
    return Row(work, (job, name, size), "bare steps", peer, 1 / times, same_answer=False, **more)


CERTIFIED = "newer.certified_mean"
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
    released("exact mean of grid(100)", ("ours.chain_mean", "grid", 100), 20),
    released("exact mean of board(10000)", ("ours.chain_mean", "board", 10_000), 2, megabytes=1000),
    Row("its variance after its mean, factoring once", ("newer.variance_after_mean", 10_000)),
    Row(
        "20 certain digits of the mean of grid(300)",
        (CERTIFIED, "grid", 300),
        *("bare steps and `spsolve`", ("peers.float_mean", "grid", 300), 1 / 2),
    ),
    Row("20 certain digits of the mean of grid(1000)", (CERTIFIED, "grid", 1000), megabytes=2500),
    Row(
        "20 certain digits of the mean of board(100000)",
        (CERTIFIED, "board", 100_000),
        *("itself at 10000", (CERTIFIED, "board", 10_000), 1 / 30),
        same_answer=False,
    ),
    bare("making grid(1000), in 60 bytes a state", "newer.making", "grid", 1000, 1.5),
    chain("collect", 17, 2, "chain_solving"),
    chain("risk", 300, 2, "chain_solving"),
    protocol("alike states on cycles", "rumour", 12, 10),
    protocol("forced moves", "inspection", 10, 2),
    protocol("little symmetry, thin", "transfer", 128, 4),
    protocol("little symmetry, wide", "copying", 30, 4),
    exploring("rumour", 12),
    exploring("inspection", 10),
    released("median of `Snake(100)`", ("ours.median", "Snake", 100), 10),
    released("median of `until.ruin(500, 1000)`", ("ours.median", "ruin", 500, 1000), 10),
    released("median of `until.run(50)`", ("ours.median", "run", 50), 10),
    Row(
        "median of `until.total(10000)`", ("ours.median", "total", 10_000), megabytes=300, seconds=2
    ),
    Row("certified mean of `until.total(100000)`", ("newer.long_total",), megabytes=300, seconds=2),
    Row("a set of tennis, in two symbols", ("newer.tennis",), seconds=10),
    bare("best play: Pig to 100, exact", "newer.best_value", "pig", 100, 3, megabytes=500),
    best_play("best play: solitaire Pig to 400", "solitaire_pig", 400, 20),
    best_play("best play: Project Euler 232", "euler_232", 100, 4),
    Row("best play: Project Euler 640", ("newer.best_value", "euler_640", 6), seconds=10),
    best_play("best play: red or black, 400 cards", "red_or_black", 400, 1),
    Row(
        "best play: a shared coin for four",
        ("newer.best_value", "shared_coin", 4),
        *("Storm", ("peers.storm_play", "shared_coin", 4), 0.7),
    ),
    yahtzee("8 certain places", "certified", 2),
    yahtzee("exact", "exact", 4, megabytes=1500),
    Row("several players: 12 chefs", ("newer.first_players_value", "chefs", 12)),
    Row("several players: Pig to 20", ("newer.first_players_value", "pig_for_three", 20)),
    Row("best play: Shut the Box", ("newer.best_value", "shut_the_box", 9)),
    Row("a race of two on board(100)", ("newer.race",), seconds=1),
    Row(
        "`long_run` of a lazy walk on 60 by 60",
        ("newer.long_run", 60),
        *("mean of grid(60)", ("ours.chain_mean", "grid", 60), 1 / 3),
        same_answer=False,
    ),
    Row("extinction with 500 kinds, 20 digits", ("newer.extinction", 500), seconds=5),
    Row(
        '`Die("100d20kh50")`',
        ("newer.pool", 100, 20, 50),
        "icepool",
        ("peers.pool", 100, 20, 50),
        10,
    ),
    Row(
        '`Die("40d100kh20")`',
        ("newer.pool", 40, 100, 20),
        "icepool",
        ("peers.pool", 40, 100, 20),
        10,
    ),
    Row(
        "`from_arrays`: 2,000 states, 4 actions, discounted; the policy and 20 certain digits",
        ("newer.random_process", 2000),
        *("QuantEcon, in floats", ("peers.quantecon_process", 2000), 1 / 5),
    ),
    Row("`Die(6).pool(20)`", ("newer.hands", 6, 20), "icepool", ("peers.hands", 6, 20), 3),
    Row(
        "a draw of 7 from a `Deck` of 13 ranks",
        ("newer.draws", 13, 4, 7),
        *("icepool", ("peers.draws", 13, 4, 7), 3),
    ),
    Row("Project Euler 389, as a whole die", ("newer.euler_389",), megabytes=1000, seconds=15),
    Row(
        "`proofs.solution` on board(1000)",
        ("newer.solution", 1000),
        *("solving it", ("ours.chain_mean", "board", 1000), 1 / 3),
        same_answer=False,
    ),
    Row(
        "certified mean of resampling(300), with exploring",
        ("growth.resampling_mean", 300),
        *("exploring it", ("growth.resampling_made", 300), 1 / 2),
        same_answer=False,
    ),
    Row("certified mean of resampling(1000)", ("growth.resampling_mean", 1000), megabytes=2000),
    Row(
        "the chance of 20 sixes in `until.total(400)`, by `total`",
        ("growth.sixes_by_total", 400, 20),
        *("the count kept in the state", ("growth.sixes_by_state", 400, 20), 1),
    ),
    Row(
        "`long_run` of a cycle of 20,000 states",
        ("growth.cycle", 20_000),
        *("itself at 2,000", ("growth.cycle", 2_000), 1 / 20),
        same_answer=False,
    ),
    Row(
        "50 symbolic coins, by `total`",
        ("growth.coins_by_total", 50),
        *("a `Game`", ("growth.coins_by_game", 50), 1),
    ),
    Row(
        "50 symbolic coins, by `sum`",
        ("growth.coins_by_sum", 50),
        *("a `Game`", ("growth.coins_by_game", 50), 1),
    ),
]


def once(job):
    """Return the seconds, the peak megabytes and a digest of the answer."""
    if job[0].startswith("-"):
        began = time.perf_counter()
        subprocess.run([sys.executable, *job], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began, 0, ""
    folder = "."
    if job[0] in (FIRST_RELEASE, SECOND_RELEASE):
        folder = release(job[0]).name
        job = job[1:]
    command = [sys.executable, "-m", "tests.benchmarks.job", job[0], json.dumps(job[1:])]
    output = subprocess.check_output(command, cwd=folder, text=True)
    return tuple(json.loads(output.splitlines()[-1]))


@functools.cache
def release(commit):
    """Return a folder with a release's package, and today's benchmarks beside it."""
    folder = tempfile.TemporaryDirectory()
    archive = subprocess.check_output(["git", "archive", commit, "exactdice"])
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive, check=True)
    shutil.copytree("tests", os.path.join(folder.name, "tests"))
    return folder


def best(*jobs):
    """Return the best of three runs of each short job. They take turns, to share any noise."""
    runs = [[once(job)] for job in jobs]
    for _ in range(2):
        for job, own in zip(jobs, runs, strict=True):
            if own[0][0] <= SHORT_SECONDS:
                own.append(once(job))
    return list(map(min, runs))


def ratio_text(ratio):
    if ratio >= 1:
        return f"{float(f'{ratio:.3g}'):g}x faster"
    return f"{1 / ratio:.3g}x the time"


def measured(row):
    """Return the cells of a row, and the targets that it misses."""
    jobs = [row.ours]
    if row.peer:
        jobs.append(row.peer)
    (seconds, megabytes, answer), *peers = best(*jobs)
    cells = [row.work, f"{seconds:.3g} s", "", "", "", ""]
    if megabytes:
        cells[2] = f"{megabytes:.0f} MB"
    missed = []
    if seconds > row.seconds:
        missed.append(f"{row.seconds} s")
    if megabytes > row.megabytes:
        missed.append(f"{row.megabytes} MB")
    for their_seconds, _, their_answer in peers:
        if row.same_answer and answer != their_answer:
            sys.exit(f"{row.work}: the answer differs from that of {row.peer_name}")
        cells[3:] = row.peer_name, f"{their_seconds:.3g} s", ratio_text(their_seconds / seconds)
        if their_seconds / seconds < row.ratio:
            missed.append(ratio_text(row.ratio))
    return cells, missed


def main(words):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or else every start would compile sympy
    columns = ["Work", "Time", "Peak", "Peer", "Its time", "Ratio"]
    print("|", " | ".join(columns), "|")
    print("|" + "---|" * len(columns))
    notes = []
    for row in ROWS:
        if not words or any(word in row.work for word in words):
            cells, missed = measured(row)
            print("|", " | ".join(cells), "|", flush=True)
            notes += [f"{row.work} misses its target of {target}" for target in missed]
    print(*notes, sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
