import re
from fractions import Fraction as F
from typing import NamedTuple

import pytest

from exactdice import BestPlay, Choice, Game, Stop, Swap, until
from exactdice.proofs import solution
from exactdice.proofs.solutions.names import argument_text, name_text
from tests.benchmarks import chains, games

UNNAMED = "the rule of the game, as its step function gives it"


def one_roll(sides):
    return Game(lambda _, face: Stop(face), die=sides)


def offer(sides):
    return BestPlay(lambda _, face: Choice({"take": Stop(face), "two": Stop(2)}), die=sides)


def reasons(verdict):
    return [step.reason for step in verdict.steps]


@pytest.mark.parametrize(
    "game",
    [
        *map(one_roll, [1, 2, 3, 4, 5, 12, 13, 14]),
        *map(offer, [1, 2, 13]),
        offer(3).game.given(lambda paid: paid > 2),
        Game(*chains.board(300)),
        Game(lambda state, _: state),
        Game(lambda state, _: state, Stop(3)),
        BestPlay(lambda _, face: Stop(face)),
        BestPlay(lambda _, face: Stop(face), Stop(3)),
        BestPlay(**games.pig(6)),
        until.collect("2d3"),
    ],
    ids=repr,
)
def test_a_proof_reads_as_sentences(game):
    verdict = solution(game)
    assert verdict.status == "proved"
    for step in verdict.steps:
        assert step.reason.endswith(":") == bool(step.formula)
    words = " ".join([verdict.statement, verdict.assumptions, *reasons(verdict)])
    assert not re.search(r"\b(other|all|for) [01] |lambda|frozenset|\binf\b|\.{4}", words)
    assert not any(re.search(r": [A-Z]", reason) for reason in reasons(verdict))


def test_a_heading_tells_what_is_left_out():
    shown = "are shown, and all were checked):"
    found = reasons(solution(offer(14)))
    assert found[0].endswith(f"By the next move (the first 12 of 15 equations {shown}")
    assert found[3] == f"The policy takes these options (the first 12 of 14 choices {shown}"


def test_the_other_outcomes_are_counted_or_named():
    assert "The chance of the outcome 2 was checked in the same way." in reasons(
        solution(one_roll(2))
    )
    many = solution(one_roll(20))
    assert "The chances of the other 19 outcomes were checked in the same way." in reasons(many)
    assert many.statement.endswith("outcome 3 is 1/20; and so on for 17 more outcomes.")
    assert reasons(many)[-1] == "The other 9 values are as claimed."


@pytest.mark.parametrize(
    ("game", "assumptions"),
    [
        (one_roll(2), UNNAMED),
        (one_roll(2).given(1), f"{UNNAMED}, under a condition on its outcome"),
        (offer(2), f"{UNNAMED}; a play whose gains have no sum is not counted"),
        (offer(2).game.start_at(0), f"{UNNAMED}, under the best policy, from another start"),
        (
            until.run(2).until(lambda streak: streak == (6, 1)),
            "the rule of until.run(2, die=Die(6)), stopped at some of its states",
        ),
        (until.run(2).given(6), "the rule of until.run(2, die=Die(6)).given(6)"),
    ],
)
def test_the_assumptions_name_the_rule(game, assumptions):
    assert solution(game).assumptions == assumptions


def test_a_condition_is_stated_and_divided_by():
    found = reasons(solution(until.ruin(1, 3).given(lambda purse: purse > 0), mean="8/3"))
    assert found[0].startswith("The condition is that the outcome is 3. Let q(s)")
    assert found[-1] == "So from the start, the mean number of rolls is u(1) / q(1) = 8/3."


class Score(NamedTuple):
    mine: int
    yours: int


@pytest.mark.parametrize(
    ("state", "text"),
    [
        (frozenset(range(3, 12)), "{3, 4, 5, 6, 7, 8, 9, 10, 11}"),
        (frozenset({"a", 1}), "{'a', 1}"),
        ((F(1, 2), frozenset()), "1/2, {}"),
        ((0,), "0,"),
        ((), "()"),
        (Score(1, 2), "mine=1, yours=2"),
        (Swap((1, frozenset({2}))), "Swap(1, {2})"),
        (Stop((1, 2)), "Stop((1, 2))"),
    ],
)
def test_a_state_is_written_plainly(state, text):
    assert argument_text(state) == text


def test_a_long_or_deep_state_is_cut_short():
    assert name_text(tuple(range(1000))).endswith(" 18, 19, ...)")
    deep = frozenset()
    for _ in range(2000):
        deep = frozenset({deep})
    assert name_text(deep) == "{{{{...}}}}"
