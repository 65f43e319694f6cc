"""The values in the stored pickles, and the answers by which each is known.

`python -m tests.stored.values FILE` writes them with the exactdice that is installed. That is how
version-1.pickle was made, by commit 462921f. version-2.pickle has only the kinds of value that
release 0.2.0 added, and a few of the others.
"""

import pickle
import sys
from collections.abc import Mapping

import sympy

import exactdice
from exactdice import Die, FirstRepeat, Game, Real, Scheme, Snake, Stop, WaitingTime, until

COIN = {"H": sympy.Symbol("p"), "T": 1 - sympy.Symbol("p")}
LOADED = {1: 1, 2: 2, 3: 2}


def craps(point, total):
    if point:
        return Stop("win") if total == point else Stop("lose") if total == 7 else point
    return Stop("win") if total in (7, 11) else Stop("lose") if total in (2, 3, 12) else total


def pit(state, face):
    return Stop(face) if state == 0 and face < 3 else "stuck"


def sides_at(state):
    return 4 if state else 6


def values():
    from exactdice.proofs import identity
    from tests.stored.values import craps, pit, sides_at  # by these names, also in a script

    games = {
        "craps": Game(craps, 0, "2d6"),
        "craps won": Game(craps, Die([0, 4]), "2d6").given("win"),
        "pit": Game(pit, 0, sides_at),
        "pattern": until.pattern("HHT", "HT", "TTT", die=["H", "T"]),
        "pattern won": until.pattern([6, 6], [1, 2]).given((6, 6)),
        "symbolic": until.pattern("HH", die=COIN),
        "run": until.run(3),
        "loaded run": until.run(2, LOADED).given(1),
        "count": until.count(3, LOADED),
        "symbolic count": until.count(2, COIN),
        "count of a face": until.count(3, face=6),
        "collect": until.collect(LOADED, 2),
        "symbolic collect": until.collect(COIN),
        "total": until.total(13),
        "total at once": until.total(0),
        "ruin": until.ruin(3, 10).given(10),
    }
    schemes = {
        "1/7": Scheme("1/7"),
        "1/7 won": Scheme("1/7").given(True),
        "rejection": Scheme({"a": 1, "b": 4}, 2, method="rejection"),
        "d7": Scheme(Die(7)).given(lambda face: face > 4),
        "1/pi": Scheme("1/pi"),
        "1/pi lost": Scheme("1/pi").given(False),
    }
    found = {**games, **schemes}
    for name, source in list(found.items()):
        found[f"{name}: duration"], found[f"{name}: outcomes"] = source.duration, source.outcomes
    constant, rate = Snake().tail()
    return found | {
        "d6": Die(6),
        "huge die": Die(2**70),
        "loaded": Die(LOADED),
        "coin": Die(COIN),
        "stop": Stop("win"),
        "snake": Snake(LOADED, start=Die(2)),
        "birthday": FirstRepeat(365),
        "triple": FirstRepeat(20, times=3),
        "certified": FirstRepeat(20).certified,
        "closed form": Snake(4).closed_form(),
        "verdict": identity(sympy.Symbol("x"), 1),
        "error": exactdice.UndecidedError("too near", "0.1"),
        "limit": exactdice.LimitError("too large"),
        "real": Real("sqrt(2 + sqrt(3)) + log(pi)/3 + cos(pi/7) + gamma(1/3)"),
        "tail constant": constant,
        "tail rate": rate,
        "far tail": Snake().certified.sf(10**12),
        "stepped tail": until.count(400, face=6).duration.certified.sf(2400),
        "birthday mean": FirstRepeat(2**64).certified.mean,
        "birthday chance": FirstRepeat(2**64).certified.sf(2**32),
        "triple mean": FirstRepeat(365, times=3).certified.mean,
        "triple chance": FirstRepeat(365, times=3).certified.sf(80),
        "collect chance": until.collect(20).duration.certified.sf(80),
        "tree mean": Scheme(Die(7)).duration.certified.mean,
        "digits mean": Scheme("1/pi").given(True).duration.mean,
    }


def offer(state, face):
    choice = {"take": Stop(face), "pay": exactdice.Gain(-1, 0)}
    return exactdice.Choice(choice)


def later_values():
    from tests.stored.values import craps, offer

    best, game = exactdice.BestPlay(offer), Game(craps, 0, "2d6")
    matrix, six = Game.from_matrix([[0.9, 0.1], [0.5, 0.5]]), until.pattern([6]).duration
    walk = until.ruin(1, float("inf"), die={2: 1, -1: 1})
    return {
        "craps": game.given("win"),
        "1/pi": Scheme("1/pi"),
        "snake": Snake(),
        "loaded": Die(LOADED),
        "best play": best,
        "policy": best.policy,
        "played": best.game.duration,
        "matrix": matrix.until({1}),
        "long run": matrix.certified.long_run,
        "total": game.total(lambda state, face: face),
        "sum": (six + six).capped(9),
        "race": until.first(six, six),
        "walk": walk,
        "walk mean": walk.given(0).duration.mean,
        "branching": until.extinct([0, 1, 2, 3]),
        "exploded": Die(6).exploded(),
    }


def answers(value):
    """Return text that tells a value from any other."""
    if isinstance(value, Real):
        return value.scientific(30)
    if isinstance(value, Game):
        paid = value.expected(lambda state, face: len(str(state)))
        return [repr(value), answers(paid), answers(value.duration), answers(value.outcomes)]
    if isinstance(value, Scheme):
        return [repr(value), value.explain(), answers(value.trials), answers(value.outcomes)]
    if isinstance(value, WaitingTime):
        return [repr(value), *map(answers, [value.mean, value.variance, value.sf(7), value.never])]
    if isinstance(value, Mapping):
        faces = [face for face, _ in zip(value, range(20), strict=False)]
        return [isinstance(value, Die), {repr(face): answers(value[face]) for face in faces}]
    if isinstance(value, sympy.Basic):
        return str(value.subs({"n": 9, "p": sympy.Rational(2, 7)}).doit())
    if isinstance(value, Exception):
        return [type(value).__name__, str(value), getattr(value, "prefix", None)]
    if hasattr(value, "policy"):
        return [answers(value.value), answers(value.policy)]
    if hasattr(value, "duration"):
        return [answers(value.duration), answers(value.outcomes)]
    if hasattr(value, "quantile"):
        return answers(value.mean)
    return [value.status, value.statement] if hasattr(value, "status") else str(value)


if __name__ == "__main__":
    table = {
        name: ([pickle.dumps(value, protocol) for protocol in (2, 5)], answers(value))
        for name, value in (later_values if hasattr(exactdice, "BestPlay") else values)().items()
    }
    with open(sys.argv[1], "wb") as file:
        pickle.dump(table, file)
