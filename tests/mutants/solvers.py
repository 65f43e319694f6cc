"""Bugs in the solvers and in best play, which the tests should notice.

The answers come from other games than those of the tests: random ones under random thresholds, and
ones that are large enough to take the fast paths by themselves.
"""

import contextlib
import random

import pytest

from exactdice import BestPlay, Game, Real, Snake, until
from tests.benchmarks import chains, games
from tests.mutants.planting import ROOT
from tests.naive_play import random_table
from tests.random_chains import game_of, random_moves, reward
from tests.tunings import tuned_at_random

JUDGE = "the tests fail"
ANSWER_SECONDS, JUDGE_SECONDS = 20, 200
FILES = sorted(
    path.relative_to(ROOT).as_posix()
    for folder in ("linalg", "chains", "decisions")
    for path in ROOT.glob(f"{folder}/[!_]*.py")
)
CHAIN_TESTS = ["tests/chains/test_fast_paths.py", "tests/linalg/test_solvers.py"]
PLAY_TESTS = ["tests/decisions/test_fast_paths.py", "tests/games/test_best_play.py"]
OTHER_TESTS = [
    "tests/linalg/test_bounds.py",
    "tests/games/test_questions.py",
    "tests/games/test_game.py",
]


def plain(answer):
    if isinstance(answer, Real):
        return round(answer, 25)
    if hasattr(answer, "items"):
        return {key: plain(value) for key, value in answer.items()}
    return answer


def of_a_chain(game):
    wait, certified = game.duration, game.certified
    yield lambda: certified.outcomes
    yield lambda: certified.duration.variance
    yield lambda: certified.long_run
    yield lambda: certified.after(33)
    yield lambda: certified.duration.sf(21)
    yield lambda: game.outcomes
    yield lambda: (wait.variance, wait.never, wait.pmf(5), wait.cdf(45), wait.median)
    yield lambda: (game.total(reward).variance, game.total(lambda s, face: 3 * face).cdf(7))
    yield lambda: (dict(game.visits), dict(game.long_run), dict(game.after(50)))
    yield lambda: (game.given("b").duration.variance, game.given("b").duration.median)
    yield lambda: dict(game.given("b").after(2))
    yield lambda: game.start_at(game.states[len(game.states) // 2]).outcomes


def of_a_play(play):
    yield lambda: play.certified.value
    yield lambda: play.value
    yield lambda: {at: (play.best(at), play.values(at)) for at in play.policy}


LARGE = [
    lambda: Game(*chains.grid(41)).duration.mean,
    lambda: Game(*chains.grid(41)).duration.certified.variance,
    lambda: Game(*chains.collect(11)).duration.mean,
    lambda: Game(*chains.board(150)).duration.quantile("0.9"),
    lambda: until.ruin(30, 70).duration.median,
    lambda: Snake(25).certified.sf(90),
    lambda: BestPlay(**games.pig(14)).value,
    lambda: BestPlay(**games.solitaire_pig(36)).certified.value,
    lambda: BestPlay(**games.euler_640(3)).value,
]


def questions():
    for seed in range(40):
        rng = random.Random(f"mutants {seed}")
        with tuned_at_random(rng):
            yield from of_a_play(BestPlay(**random_table(rng, 5, 5).arguments()))
            if seed % 2:
                yield from of_a_chain(game_of(random_moves(rng)))
    yield from LARGE


def answers():
    """Return each answer, or None where the question raises."""
    found = []
    for ask in questions():
        found.append(None)
        with contextlib.suppress(Exception):
            found[-1] = plain(ask())
    return found


def passes(name):
    """Tell whether the tests pass. Those about this file go first."""
    tests = CHAIN_TESTS + PLAY_TESTS
    if "decisions/" in name or "transforms" in name:
        tests = PLAY_TESTS + CHAIN_TESTS
    options = ["-qx", "--tb=no", "-p", "no:cacheprovider", "--hypothesis-profile=unshrunk"]
    return pytest.main([*options, *tests, *OTHER_TESTS]) != pytest.ExitCode.TESTS_FAILED
