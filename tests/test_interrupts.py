"""After an exception at any point, an object gives the answers of a fresh one."""

import functools
import itertools
import linecache
import math
import random
import re
import sys
from fractions import Fraction as F
from pathlib import Path

import flint
import pytest

import exactdice
from exactdice import (
    BestPlay,
    Choice,
    DiceError,
    Die,
    EndlessGame,
    FirstRepeat,
    Gain,
    Game,
    LimitError,
    Real,
    Scheme,
    Snake,
    Stop,
    Swap,
    Turn,
    until,
)
from exactdice.arith.precision import precision
from exactdice.games.explore import Explorer
from exactdice.games.rule import checked_rule
from tests.benchmarks import games
from tests.tunings import OTHER_WAY, tuned

PACKAGE = str(Path(exactdice.__file__).parent)
CHANGE = re.compile(r"^\s*self\.[^=(]* [+|]?= |self\.\w+\.(append|update)\(|kinds\.append")
ON_ARRAYS = {name: values[0] for name, values in OTHER_WAY.items()}


def traced(work, stop_at=None):
    """Return the lines of the package that the work runs, or interrupt it at one of them.

    Python delivers no signal while a `with` statement lets go, nor in a `finally` without calls.
    """
    lines = []

    def trace(frame, event, _):
        name = frame.f_code.co_filename
        if not name.startswith(PACKAGE) or name.endswith("precision.py"):
            return None
        if event == "line":
            if linecache.getline(name, frame.f_lineno).lstrip().startswith("with "):
                return trace
            if len(lines) == stop_at:
                raise KeyboardInterrupt
            lines.append((frame.f_code, frame.f_lineno))
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    except KeyboardInterrupt:
        assert stop_at is not None
    finally:
        sys.settrace(before)
    return lines


def changes_an_object(code, number):
    """Tell whether a line of a method assigns to its object, or adds to what that holds."""
    is_method = code.co_varnames[:1] == ("self",) and code.co_name != "__init__"
    return is_method and CHANGE.search(linecache.getline(code.co_filename, number))


def places_among(lines, rng, anywhere, after_changes):
    """Return moments to interrupt at. A line that runs once is as likely as one in a loop."""
    every, exposed, latest = {}, {}, {}
    for moment, line in enumerate(lines):
        every.setdefault(line, []).append(moment)
        code, _ = line
        if code in latest and changes_an_object(*latest[code]):
            exposed.setdefault(line, []).append(moment)
        latest[code] = line
    chosen = []
    for moments, count in ((every, anywhere), (exposed, after_changes)):
        chosen += rng.sample(list(moments.values()), min(count, len(moments)))
    return list(map(rng.choice, chosen))


def ring(state, face):
    return Stop(face % 2) if state + face == 5 else (state + face) % 4


def climb(height, face):
    if face == 1:
        return Gain(height, Stop(height % 3))
    return "pit" if height == "pit" or (height, face) == (2, 2) else height + face


def climbing():
    return EndlessGame(climb, 0, lambda height: [2] if height == "pit" else {1: 2**20, 2: 1, 3: 1})


def both_infinities():
    """The players turn out not to be alike, half way through the first question."""

    def step(state, face):
        if state == "farm":
            return Gain(1, "farm")
        return [Swap("farm"), "farm"][face - 1] if state == "toss" else Stop(face)

    return BestPlay(step, Choice({"toss": "toss", "farm": "farm", "stop": "last"}), 2)


def stalling():
    def options(at):
        return {"wait": Choice(options, at=(at + 1) % 3), "take": Stop(at)}

    return BestPlay(lambda state, face: Choice(options, at=face), 0, [0, 1])


def two_turns():
    return BestPlay(lambda left, hand: Gain(sum(hand), left - 1 or Stop()), 2, Turn(2, 2, rolls=2))


def three_players():
    def step(who, face):
        options = {"pass": (who + 1) % 3, "take": Stop((3**face + who,) * 3)}
        return Choice(options, player=who)

    return BestPlay(step, 0, 2, players=3)


def six():
    return until.pattern([6]).duration


def advice(play):
    return play.value, dict(play.policy), play.game.duration.never


def digits(*reals):
    return [real.decimal(12) for real in reals]


def of_a_wait(wait):
    return wait.cdf(4), wait.cdf(30), wait.median, digits(wait.certified.sf(25))


def of_a_game(game):
    return dict(game.outcomes), game.duration.variance, dict(game.after(3)), dict(game.long_run)


def certified(game):
    answers = game.certified
    return digits(answers.duration.variance, answers.outcomes[1], answers.after(9)[0])


KINDS = {
    "snake": (lambda: Snake(3), of_a_wait, {}),
    "wait": (lambda: Game(ring).duration, of_a_wait, {}),
    "wait on arrays": (lambda: Game(ring).duration, of_a_wait, ON_ARRAYS),
    "game": (lambda: Game(ring), of_a_game, {}),
    "lifted game": (lambda: Game(ring), lambda game: game.duration.variance, ON_ARRAYS),
    "certified game": (lambda: Game(ring), certified, {"written_nodes": 0}),
    "total": (lambda: Game(ring, 0, 3).total(lambda state, face: face % 2), of_a_wait, {}),
    "layered total": (
        lambda: Game(ring, 0, 3).total(lambda state, face: face % 2),
        lambda total: (total.cdf(2), digits(total.certified.sf(3))),
        {"layered_nodes": 0, "layered_fill": 0, "written_bits": 0},
    ),
    "long weights": (lambda: Game(ring), certified, {"written_bits": 0, "long_weight_bits": 0}),
    "endless wait": (climbing, lambda game: (game.duration.cdf(8), dict(game.after(2))), {}),
    "endless outcome": (climbing, lambda game: game.outcomes[0].decimal(9), {}),
    "best play": (lambda: BestPlay(**games.pig(3, [1, 2])), advice, {}),
    "pruned play": (lambda: BestPlay(**games.pig(3, [1, 2])), advice, {"pruned_moves": 0}),
    "turns": (two_turns, advice, {"limb_hands": 0}),
    "rounded turns": (
        two_turns,
        lambda play: digits(play.certified.value / 7, play.certified.value_at(1) / 7),
        {"written_solution_bits": 0, "rounded_share": 0},
    ),
    "stalling play": (stalling, advice, {}),
    "three players": (three_players, advice, {}),
    "unfolded play": (both_infinities, lambda play: (play.value, play.policy["start"]), {}),
    "sum": (lambda: six() + six(), lambda wait: (wait.cdf(5), wait.median), {"direct_terms": 4}),
    "race": (lambda: until.first(six(), six() + 1), lambda race: dict(race.outcomes), {}),
    "walk": (
        lambda: until.ruin(2, math.inf, {1: 1, -2: 1}).duration,
        lambda wait: (wait.cdf(9), digits(wait.mean, wait.certified.sf(12))),
        {"exact_walk_rolls": 0},
    ),
    "branching": (
        lambda: until.extinct([0, 0, 1, 2]).duration,
        lambda wait: (wait.cdf(4), wait.quantile("0.9")),
        {},
    ),
    "repeat": (lambda: FirstRepeat({1: 1, 2: 2, 3: 2}, times=3), of_a_wait, {}),
    "collection": (lambda: until.collect(3).duration, of_a_wait, {}),
    "scheme": (lambda: Scheme("2/7"), lambda x: (x.play([2, 5, 1]), x.duration.mean), {}),
    "die": (lambda: Die("2d4"), lambda die: (die.cdf(4), die.sample(random.Random(1), 5)), {}),
    "real": (lambda: Real(2), lambda x: digits(x ** F(1, 7) + Real("log(11)")), {}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_interrupt_loses_nothing_but_time(kind):
    make, ask, thresholds = KINDS[kind]
    with tuned(**thresholds):
        right = ask(make())
        lines = traced(functools.partial(ask, make()))
        for moment in places_among(lines, random.Random(kind), 3, 14):
            thing = make()
            traced(functools.partial(ask, thing), moment)
            assert ask(thing) == right, lines[moment]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Real("1/7").stream(),
        lambda: Real("sqrt(2)").stream(base=6),
        lambda: Snake(2).pmfs(),
        lambda: (six() + 1).pmfs(),
        lambda: FirstRepeat(30).pmfs(),
        lambda: six().certified.pmfs(),
    ],
)
def test_an_endless_iterator_goes_on_where_it_was(make):
    right = list(itertools.islice(make(), 20))
    lines = traced(functools.partial(list, itertools.islice(make(), 20)))
    for moment in places_among(lines, random.Random(0), 3, 3):
        items, found = make(), []
        traced(functools.partial(found.extend, itertools.islice(items, 20)), moment)
        found.extend(itertools.islice(items, 20 - len(found)))
        assert found == right


def test_a_precision_that_is_given_back_late_changes_nothing():
    before = flint.ctx.prec
    late = precision(200)
    with precision(100):
        late.__enter__()  # and the interrupt comes before its `with` has begun
    late.gen.close()
    assert flint.ctx.prec == before


def test_an_explorer_rolls_back_all_that_it_keeps():
    def contents():
        kept = vars(explorer) | vars(explorer.model)
        return {name: repr(value) for name, value in kept.items()}

    rule = checked_rule(climb, 0, lambda height: [2] if height == "pit" else 3 + (height == 3))
    explorer = Explorer(rule, 100, "", None)
    explorer.run(1)
    checkpoint, before = explorer.checkpoint(), contents()
    explorer.run(9)
    assert contents() != before
    explorer.roll_back(checkpoint)
    assert contents() == before


@pytest.mark.parametrize("failing_call", range(1, 30, 4))
def test_an_error_in_the_step_spoils_no_endless_game(failing_call):
    calls = itertools.count(1)

    def step(total, face):
        if next(calls) == failing_call:
            raise OSError("the step's own trouble")
        return Stop() if face == 1 else total + face

    game = EndlessGame(step, 0, 3)
    with pytest.raises(OSError, match="own trouble"):
        game.duration.cdf(9)
    assert game.duration.cdf(9) == 1 - F(2, 3) ** 9


def test_a_refusal_stays_a_refusal_and_spoils_no_smaller_question():
    wait = EndlessGame(lambda s, f: Stop() if f == 1 else s + 1, max_states=20).duration
    for _ in range(3):
        with pytest.raises(LimitError):
            wait.cdf(20)
    assert wait.cdf(19) == 1 - F(5, 6) ** 19

    swapping = EndlessGame(lambda s, f: Stop(1) if f == 1 else Swap(s) if s == 1 else s + 1)
    for _ in range(3):
        with pytest.raises(DiceError, match="Swap"):
            swapping.duration.cdf(2)
    assert swapping.duration.cdf(1) == F(1, 6)
