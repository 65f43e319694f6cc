import math
import shutil
import subprocess
from fractions import Fraction as F

import pytest
import sympy
from exactdice.proofs.checker import Node, chain_fault, play_fault
from hypothesis import given

from exactdice import BestPlay, Die, Gain, Game, Stop, until
from exactdice.proofs import identity, solution
from tests.benchmarks import chains, games
from tests.games.test_best_play import decide, rule_of, small_games
from tests.games.test_questions import tables
from tests.proving.test_soundness import TRUE


def test_claims_are_proved_or_refuted():
    race = until.pattern("HHT", "TTT", die="H,T")
    assert solution(race, mean="28/5", outcomes={"HHT": "7/10"}).status == "proved"
    wrong = solution(race, mean=F(28, 5) + F(1, 10**30))
    assert wrong.status == "failed" and "28/5" in str(wrong)
    assert not solution(race, outcomes={"HHT": "1/2"})
    assert solution(until.ruin(3, 10).given(10), mean="91/3").status == "proved"
    pig = BestPlay(**games.pig(10))
    assert solution(pig, value="7776/10961").status == "proved"
    assert "7776/10961" in str(solution(pig, value="1/2"))


def test_symbolic_weights():
    p = sympy.Symbol("p")
    game = until.pattern("HH", die=Die({"H": p, "T": 1 - p}))
    assert solution(game, mean=(1 + p) / p**2).status == "proved"
    assert not solution(game, mean=1 / p**2)


def test_a_large_game_shows_its_first_equations():
    working = str(solution(Game(*chains.board(300))))
    assert working.startswith("proved") and "all were checked" in working and len(working) < 9000


@given(tables)
def test_any_game_is_proved(table):
    game = Game(lambda s, f: table[s][f - 1], 0, 3)
    assert solution(game).status == "proved"
    assert solution(game, mean=game.duration.mean, outcomes=game.outcomes).status == "proved"


@given(small_games())
def test_any_best_play_is_proved(drawn):
    best = BestPlay(rule_of(drawn), 0, 2, never=drawn[3])
    assert solution(best).status == solution(best, value=best.value).status == "proved"
    assert not solution(best, value=best.value + 1)


def test_an_endless_gain_is_proved():
    assert (
        solution(decide({"take": Stop(5), "gain": Gain(1, 0)}), value=math.inf).status == "proved"
    )


def test_the_checker_rejects_wrong_solutions():
    coin = [Node([(0, 1, 1), (1, 1, 1)]), Node([])]
    assert not chain_fault(coin, [2, 0], {})
    assert chain_fault(coin, [2 + F(1, 10**30), 0], {})
    pit = [Node([(1, 1, 0), (2, 1, 0)]), Node([(1, 1, 0)]), Node([])]
    assert not chain_fault(pit, [F(1, 2), 0, 1], {2: 1})
    assert chain_fault(pit, [1, 1, 1], {2: 1})  # this solves the equations too
    wait_or_take = [Node([(0, 1, 0), (1, 1, 1)], owner=1), Node([])]
    assert not play_fault(wait_or_take, {0: 1}, [0, 0], [1, 0])
    assert "stall" in play_fault(wait_or_take, {0: 0}, [0, 0], [1, 0])
    assert play_fault(wait_or_take, {0: 0}, [0, 0], [2, 0])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_the_working_compiles(tmp_path):
    odd = Game(lambda s, f: Stop("$5 & 50%_#") if f == 1 else Stop("é^{") if f == 2 else "\\x~")
    verdicts = [solution(odd), solution(BestPlay(**games.pig(4))), identity(*TRUE[2])]
    body = "\n\n".join(verdict.latex() for verdict in verdicts)
    (tmp_path / "w.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "w.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
