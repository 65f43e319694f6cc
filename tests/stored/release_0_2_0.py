"""The values in release-0.2.0.pickle.xz, and the answers by which each is known.

`python -m tests.stored.release_0_2_0 FILE` wrote it, in a checkout of commit 0f031ae. The fixture
must not be written again by later code, and `values` may use what only that commit has. The
classes and steps here are named in the pickles, so they must stay.
"""

import hashlib
import lzma
import math
import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import gmpy2

from exactdice import (
    BestPlay,
    Choice,
    DiceError,
    Die,
    EndlessGame,
    FirstRepeat,
    Gain,
    Game,
    Real,
    Scheme,
    Snake,
    Stop,
    Swap,
    WaitingTime,
    until,
)
from exactdice.reals import as_fraction, resolved
from tests.stored.values import COIN, LOADED, craps, offer
from tests.stored.values import answers as plain_answers


class Craps(Game):
    def __init__(self, stake):
        super().__init__(craps, 0, "2d6")
        self.note = stake


class OwnGame(Game):
    pass


class OwnEndless(EndlessGame):
    pass


class OwnDie(Die):
    pass


class OwnWait(WaitingTime):
    pass


class OwnSnake(Snake):
    pass


class OwnRepeat(FirstRepeat):
    pass


class OwnScheme(Scheme):
    pass


class OwnStop(Stop):
    pass


def wander(place, face):
    """End in two ways, or fall into one of two cycles."""
    if place < 0:
        return place - place % 10 + (place + face) % 4
    if face == 6:
        return Stop(place % 2)
    if face == 5 and place == 3:
        return -10
    if face == 4 and place == 2:
        return -20
    return (place * 2 + face) % 5


def ladder(rung, face):
    if rung + face > 6:
        return Gain(face, Stop(face % 2))
    if face == 1:
        return Gain(2, 0)
    return Gain(rung, rung + face)


def climb(height, face):
    if face > 2:
        return Stop(math.isqrt(height) % 3)
    return height + face


def duel(left, face):
    if left == 0:
        return Stop(face % 2)
    options = {"pass": Swap(left - 1), "show": Stop(Fraction(face, 7))}
    return Choice(options, at=(left, face))


def _games(own):
    from exactdice.waiting import FiniteLaw

    ladder_game = Game(own.ladder)
    finite = FiniteLaw({-1: gmpy2.mpq(1, 3), gmpy2.mpq(19, 2): gmpy2.mpq(2, 3)})
    return {
        "game": Game(craps, Die([0, 4]), "2d6").given("win"),
        "game with gains": ladder_game,
        "certified game": ladder_game.certified,
        "total": ladder_game.total(),
        "finite law": WaitingTime(finite, "a table", "total"),
        "chances": Game(own.wander).outcomes,
        "visits": ladder_game.visits,
        "matrix": Game.from_matrix({"a": {"a": 0.5, "b": 0.5}, "b": {"b": 1}}),
        "best play": BestPlay(offer),
        "best play with swaps": BestPlay(own.duel, 2),
        "best play with costs": BestPlay(offer, minimize=True, per_roll=2),
        "certified play": BestPlay(own.duel, 2).certified,
        "endless": EndlessGame(own.climb),
        "endless duration": EndlessGame(own.climb).duration,
        "endless outcomes": EndlessGame(own.climb).outcomes,
        "endless chance": EndlessGame(own.climb).outcomes[1],
        "targets": [Gain(3, Swap(Stop("x"))), Choice({"a": Stop(1), "b": 2}, player=1, at="here")],
    }


def _ready_rules():
    six = until.pattern([6]).duration
    pair = until.run(2).duration
    race = until.first(six, pair)
    return {
        "pattern": until.pattern("HHT", "TT", die=["H", "T"]).given("TT"),
        "symbolic pattern": until.pattern("HH", die=COIN),
        "run": until.run(2, LOADED),
        "run's duration": until.run(2, LOADED).duration,
        "count": until.count(2, LOADED),
        "collect": until.collect(LOADED),
        "total to a target": until.total(7),
        "ruin": until.ruin(2, 5).given(5),
        "walk": until.ruin(1, math.inf, die={2: 1, -1: 1}).given(0),
        "branching": until.extinct([0, 1, 2, 3]),
        "race": race,
        "certified race": race.certified,
        "sum": six + pair,
        "shifted": six + 3,
        "capped": pair.capped(4),
        "exploded": Die(4).exploded(),
        "snake": Snake(3, start=Die(2)),
        "birthday": FirstRepeat(12),
        "certified wait": FirstRepeat(6, times=3).certified,
        "sum over roots": Snake(4).closed_form(),
        "closed form": until.run(3).duration.closed_form(),
        "scheme": Scheme("1/7").given(True),
        "tree": Scheme(Die(7)).duration,
        "rounds": Scheme({"a": 1, "b": 4}, 2, method="rejection").duration,
        "digits": Scheme("1/pi").given(True).duration,
        "expansions": Scheme({"a": "1/pi", "b": "1/5", "c": "4/5 - 1/pi"}).duration,
        "die": Die(LOADED),
        "huge die": Die(2**70),
    }


def _lazy_reals(own):
    """Return Reals whose digits nobody has asked for. Lower thresholds keep them small."""
    from exactdice.chains.solvers import choice

    from exactdice.chains import duration
    from exactdice.reals import computed
    from exactdice.storing import named
    from exactdice.until import extinction, ladder, walking
    from exactdice.waiting import combined, dominant, law_of

    choice.SMALL = duration._SHORT_WORK = dominant._WRITTEN = 0
    extinction._WRITTEN = ladder._DEGREE = walking._SHORT = combined._DIRECT = 0
    wandering = Game(own.wander).certified
    paid = Game(own.ladder).given(1)
    six = until.pattern([6]).duration
    walk = until.ruin(1, math.inf, die={2: 1, -1: 3})
    branching = until.extinct({0: 1, 2: 3})
    long_sum = FirstRepeat(9).capped(7) + until.ruin(1, math.inf).duration
    version_1 = pickle.loads((Path(__file__).parent / "version-1.pickle").read_bytes())
    chain = law_of(Game(own.ladder).duration)
    found = {
        "arrival": wandering.outcomes,
        "long run": wandering.long_run,
        "visits": wandering.visits[1],
        "never": wandering.duration.never,
        "mean": paid.certified.duration.mean,
        "variance": paid.certified.duration.variance,
        "mean reward": paid.certified.expected(),
        "variance of a reward": paid.total().certified.variance,
        "occupancy": Game(own.wander).certified.after(1400)[1],
        "chain's tail": computed(type(chain)._ball_sf, chain, 9, exact=named("sf")),
        "term": Snake(3).certified.sf(500),
        "tail constant": Snake(3).tail()[0],
        "birthday mean": FirstRepeat(30).certified.mean,
        "birthday tail": FirstRepeat(30).certified.sf(9),
        "triple mean": FirstRepeat(8, times=3).certified.mean,
        "triple tail": FirstRepeat(8, times=3).certified.sf(9),
        "collection's tail": until.collect(5).duration.certified.sf(12),
        "sum's tail": long_sum.certified.sf(11),
        "race": until.first(six, six.capped(4)).certified.outcomes[1],
        "walk's mean": until.ruin(2, math.inf, die={2: 1, -1: 1}).given(0).duration.mean,
        "mean of the digit method": Scheme("1/pi").given(True).duration.mean,
        "old tail rate": pickle.loads(version_1["tail rate"][0][-1]),
        "walk's tail": walk.duration.certified.sf(12),
        "extinction": branching.outcomes,
        "branching tail": branching.duration.certified.sf(5),
    }
    # Release 0.2.0 writes these names when it stores again what 0.1.0 stored.
    for law in (chain, law_of(until.collect(5).duration), law_of(FirstRepeat(8, times=3))):
        exact = named(f"sf of a {type(law).__name__}")
        found[f"old tail of a {type(law).__name__}"] = computed(
            type(law)._ball_sf, law, 10, exact=exact
        )
    return {f"lazy: {name}": value for name, value in found.items()}


def _subclasses(own):
    """Return values of a user's subclasses. Release 0.2.0 cannot pickle one of BestPlay."""
    from exactdice.waiting import law_of

    makers = {
        "game": lambda: own.Craps(stake=5),
        "game, given": lambda: own.Craps(stake=7).given("win"),
        "game, started": lambda: own.OwnGame(own.ladder).start_at(2),
        "matrix": lambda: own.OwnGame.from_matrix([[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0, 0, 1]]),
        "endless": lambda: own.OwnEndless(own.climb),
        "die": lambda: own.OwnDie(LOADED),
        "fair die": lambda: own.OwnDie(8),
        "wait": lambda: own.OwnWait(law_of(until.run(2).duration), "a pair"),
        "snake": lambda: own.OwnSnake(3),
        "repeat": lambda: own.OwnRepeat(12),
        "scheme": lambda: own.OwnScheme("1/7").given(True),
        "irrational scheme": lambda: own.OwnScheme("1/pi"),
        "rejection": lambda: own.OwnScheme({"a": 1, "b": 4}, 2, method="rejection"),
    }
    found = {"subclass: stop": own.OwnStop("win")}
    for name, make in makers.items():
        found[f"subclass: {name}"] = make()
        asked = make()
        answers(asked)
        found[f"subclass: {name}, asked"] = asked
    found["subclass: game, asked, given"] = found["subclass: game, asked"].given("lose")
    return found


def _unknown_key():
    try:
        BestPlay(offer).policy["nowhere"]
    except KeyError as error:
        return error


def values():
    """Yield the values in groups. The last group changes thresholds, and does not put them back."""
    from tests.stored import release_0_2_0 as own  # by this name, also in a script

    yield _games(own) | _ready_rules() | _subclasses(own) | {"unknown key": _unknown_key()}
    yield _lazy_reals(own)


def _real_answers(real):
    """Return the digits, which come from the ball, and the fraction, which has its own function."""
    fraction = None
    with suppress(DiceError):
        fraction = as_fraction(resolved(real))
    digest = None
    if fraction is not None:
        digest = hashlib.sha256(str(gmpy2.mpq(fraction)).encode()).hexdigest()
    return [real.scientific(25), digest]


def _answers_of_kind(value):
    kind = type(value).__name__
    if isinstance(value, Real):
        return _real_answers(value)
    if isinstance(value, list):
        return [answers(item) for item in value]
    if isinstance(value, Choice):
        return [repr(value.options), value.player, value.at]
    if isinstance(value, EndlessGame):
        return [answers(value.duration), answers(value.outcomes), str(value.after(2))]
    if isinstance(value, WaitingTime) and "EndlessGame" in repr(value):
        return [str(value.pmf(n)) for n in range(5)]
    if isinstance(value, BestPlay):
        options = {repr(at): str(value.values(at)) for at in value.policy}
        return [plain_answers(value), options, plain_answers(value.game.outcomes)]
    if kind == "_Outcomes":
        return [value[outcome].scientific(12) for outcome in range(3)]
    if kind == "CertifiedPlay":
        return value.value.scientific(25)
    if kind == "CertifiedGame":
        return [plain_answers(value), value.expected().scientific(25)]
    if kind == "Chances":
        return {repr(outcome): answers(chance) for outcome, chance in value.items()}
    if isinstance(value, Mapping) and hasattr(value, "mean"):
        return [plain_answers(value), str(value.mean), str(value.median)]
    return plain_answers(value)


def answers(value):
    """Return what tells a value from any other, with the class and attribute that a user gave."""
    found = [_answers_of_kind(value)]
    if type(value).__module__ == "tests.stored.release_0_2_0":
        found += [type(value).__name__, getattr(value, "note", None)]
    return found


if __name__ == "__main__":
    table = {}
    for group in values():
        # All are stored before any is asked, since values may share their work.
        pickles = {}
        for name, value in group.items():
            pickles[name] = pickle.dumps(value)
        for name, data in pickles.items():
            table[name] = (data, answers(group[name]))
    with lzma.open(sys.argv[1], "wb") as file:
        pickle.dump(table, file)
