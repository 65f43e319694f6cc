import math
import shutil
import subprocess
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given

from exactdice import BestPlay, Choice, Die, Gain, Game, Real, Stop, Swap, WaitingTime, until
from exactdice.chains import ChainLaw
from exactdice.decisions import Optimizer, Undefined, scaling
from exactdice.decisions.subgame import ScaledGame
from exactdice.games import best_play, decision_space, zero_sum
from exactdice.games.strategy import under_policy
from exactdice.proofs import identity, solution
from exactdice.until.coupon_collector import CollectLaw
from tests.benchmarks import chains, games
from tests.games.test_best_play import decide
from tests.games.test_questions import tables
from tests.proofs.algebra.test_soundness import TRUE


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


def refuse(*_):
    raise Undefined


def under_the_first_option(model, start, states, faces, choose, stop_at):
    return under_policy(
        model, start, states, faces, lambda node, _: model.row_starts[node], stop_at
    )


def offer():
    return BestPlay(lambda _, face: Choice({"take": Stop(face), "pay": Gain(-1, 0)}))


@pytest.mark.parametrize(
    ("owner", "name", "bug"),
    [
        (Optimizer, "policy", lambda play, node: 0),
        (BestPlay, "policy", property(lambda play: dict.fromkeys(play._space.choice_nodes, "pay"))),
        (BestPlay, "value", property(lambda play: F(5))),
        (BestPlay, "best", lambda play, at: ("take",)),
        (BestPlay, "values", lambda play, at: {"take": at[1], "pay": 2}),
        (Optimizer, "policy", refuse),
        (BestPlay, "best", refuse),
        (BestPlay, "values", refuse),
        (best_play.CertifiedPlay, "value", Real(99)),
        (decision_space, "under_policy", under_the_first_option),
        (zero_sum, "payoff", lambda stop: 2 * stop.outcome),
        (
            scaling,
            "ScaledGame",
            lambda *parts: ScaledGame(*parts[:-1], [2 * x for x in parts[-1]]),
        ),
    ],
)
def test_a_bug_in_an_answer_about_best_play_fails_the_proof(monkeypatch, owner, name, bug):
    assert solution(offer(), value=4).status == "proved"
    monkeypatch.setattr(owner, name, bug)
    assert solution(offer()).status == solution(offer(), value=4).status == "failed"
    assert solution(offer(), mean=offer().game.duration.mean).status == "failed"


@pytest.mark.parametrize(
    ("owner", "name", "bug", "claim"),
    [
        (WaitingTime, "mean", property(lambda wait: F(6)), {"mean": "28/5"}),
        (ChainLaw, "mean", lambda law: F(6), {"mean": "28/5"}),
        (Game, "outcomes", Die(["HHT", "TTT"]), {"outcomes": {"HHT": "7/10"}}),
        (Game, "outcomes", {"HHT": F(7, 10), "TTT": F(3, 10), "HTH": F(1, 9)}, {}),
    ],
)
def test_a_bug_in_an_answer_about_a_game_fails_the_proof(monkeypatch, owner, name, bug, claim):
    monkeypatch.setattr(owner, name, bug)
    race = until.pattern("HHT", "TTT", die="H,T")
    assert solution(race).status == solution(race, **claim).status == "failed"


def test_a_bug_in_a_ready_rule_fails_the_proof(monkeypatch):
    monkeypatch.setattr(CollectLaw, "mean", lambda law: F(5))
    assert solution(until.collect(3)).status == "failed"


def test_endless_gains_for_either_player_are_proved():
    def step(state, face):
        return Gain(1, "farm")

    start = Choice({"farm": "farm", "give it away": Swap("farm")})
    assert solution(BestPlay(step, start), value=math.inf).status == "proved"
    assert solution(BestPlay(step, start, minimize=True), value=-math.inf).status == "proved"
    assert not solution(BestPlay(step, start), value=-math.inf)


def test_an_endless_gain_is_proved():
    assert (
        solution(decide({"take": Stop(5), "gain": Gain(1, 0)}), value=math.inf).status == "proved"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_the_working_compiles(tmp_path):
    targets = {1: Stop("$5 & 50%_#"), 2: Stop("é^{")}
    odd = Game(lambda _, face: targets.get(face, "\\x~"))
    verdicts = [solution(odd), solution(BestPlay(**games.pig(4))), identity(*TRUE[2])]
    body = "\n\n".join(verdict.latex() for verdict in verdicts)
    (tmp_path / "w.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "w.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize("kind", [Game, BestPlay])
def test_states_whose_names_are_cut_short_stay_apart(kind):
    def step(state, face):
        if face == 2:
            return state
        return Stop(1) if state[-1] else (*state[:-1], 1)

    equations = next(step for step in solution(kind(step, (0,) * 30, 2)).steps if step.formula)
    unknowns = [line.split(" = ")[0] for line in equations.formula.splitlines()]
    assert len(set(unknowns)) == len(unknowns) == 2


def test_a_sign_inside_a_name_stays():
    game = Game(lambda state, face: Stop() if face == 1 else state, "a + -b", 2)
    assert "m('a + -b') = 1 + 1/2 m('a + -b')" in str(solution(game))
