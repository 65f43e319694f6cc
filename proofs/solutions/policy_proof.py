"""The proof that the policy which a user gets is the best, and earns the value that they get.

If the maximiser keeps to the policy, the best reply to that bounds every value from below. If the
minimiser does, the best reply bounds it from above. Where the two bounds meet, that is the value,
and neither player can do better than the policy.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import ROLL
from exactdice.decisions import Undefined, best_reply
from exactdice.errors import DiceError
from exactdice.games import BestPlay, Swap
from exactdice.proofs import checker
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.checker import Witness
from exactdice.proofs.solutions.equation_text import (
    SHOWN,
    claimed_value,
    concluded,
    equation,
    factor_text,
    how_many,
    label_text,
    number_text,
    say,
    term_text,
    unknown_text,
)
from exactdice.proofs.solutions.game_graph import Unfolded, unfolded
from exactdice.proofs.verdict import Verdict
from exactdice.reals import Real

_COMPARED_BITS = 100

Text = tuple[str, str]  # plain, and LaTeX


def _secured(
    game: Unfolded, policy: Mapping[int, int], player: int, witness: Witness
) -> list[Exact]:
    """Return the bound on each node's value that a checked witness gives."""
    hopeless = checker.hopeless(game.nodes, policy, player, witness)
    bounds: list[Exact] = []
    for node, (drift, value) in enumerate(zip(witness.drifts, witness.values, strict=True)):
        if node in hopeless:
            bounds.append(-player * math.inf)
        elif drift:
            bounds.append(player * math.inf)
        else:
            bounds.append(mpq(value, witness.unit * game.scale) + game.never)
    return bounds


def _proved_values(game: Unfolded, policy: Mapping[int, int]) -> tuple[list[Exact | None], str]:
    """Return each node's value, or None where the policy proves none; and the checker's fault."""
    nodes = game.nodes
    below = above = Witness(*best_reply(nodes, policy, 1))
    if any(below.drifts) or checker.bound_fault(nodes, policy, -1, above):
        above = Witness(*best_reply(nodes, policy, -1))
        if fault := checker.bound_fault(nodes, policy, -1, above):
            return [None] * len(nodes), fault
    if fault := checker.bound_fault(nodes, policy, 1, below):
        return [None] * len(nodes), fault
    lows = _secured(game, policy, 1, below)
    highs = _secured(game, policy, -1, above)
    swinging = checker.gaining_for_ever(nodes, policy)
    values: list[Exact | None] = []
    for node, (low, high) in enumerate(zip(lows, highs, strict=True)):
        if low == high and (isinstance(low, float) or node not in swinging):
            values.append(low)
        else:
            values.append(None)
    return values, ""


def _unless_undefined(ask: Callable[[Hashable], object], at: Hashable) -> object:
    try:
        return ask(at)
    except Undefined:
        return None


def _as_seen_by(side: int, worths: Mapping[Hashable, Exact | None]) -> object:
    """Return the first mover's values as those of the one who decides; None if one is lacking."""
    seen = {}
    for label, worth in worths.items():
        if worth is None:
            return None
        if side:
            worth = 1 - worth
        seen[label] = public(worth)
    return seen


def _is_near(certified: Real | float, value: Exact) -> bool:
    """Tell whether the enclosure of a certified answer holds a value."""
    if isinstance(certified, Real):
        low, high = certified.enclose(_COMPARED_BITS)
        return bool(low <= public(value) <= high)
    return bool(certified == value)


def _value_text(value: Exact | None) -> Text:
    if value is None:
        return "?", "?"
    return number_text(public(value))


class _Working:
    """A BestPlay's public answers, beside the values that its policy proves."""

    def __init__(self, play: BestPlay) -> None:
        self._play = play
        self._game = unfolded(play)
        self._nodes = self._game.nodes
        self._choices = [i for i, node in enumerate(self._nodes) if node.owner]
        self._inner = [i for i in range(1, len(self._nodes)) if self._nodes[i].moves]
        self._proof = Proof("")
        self._refused: set[int] = set()  # the choices for which `policy` names no option
        self._policy = {node: self._taken(node) for node in self._choices}
        self._values, self._fault = _proved_values(self._game, self._policy)

    def _state(self, node: int) -> Hashable:
        """Return the user's name for a state or a choice."""
        state: Hashable = self._play._states[self._game.places[node][0]]
        return state

    def _labels(self, node: int) -> list[Hashable]:
        return self._play._labels(self._game.places[node][0])

    def _taken(self, node: int) -> int:
        """Return the place of the option that `policy` names.

        It names none where the value is undefined, or the players need different ones. Then the
        solver's own stands in, since the bounds on the other nodes may depend on it.
        """
        try:
            label = self._play.policy[self._state(node)]
        except DiceError:
            self._refused.add(node)
            return self._play._play.decision(*self._game.places[node]).policy
        labels = self._labels(node)
        if label not in labels:
            raise DiceError(f"the policy takes {brief(label)}, which is not among {brief(labels)}")
        return labels.index(label)

    def _option_values(self, node: int) -> dict[Hashable, Exact | None]:
        """Return what each option of a choice is proved to be worth to the first mover."""
        worths = {}
        for label, (target, _, gain) in zip(
            self._labels(node), self._nodes[node].moves, strict=True
        ):
            worth = self._values[target]
            if worth is not None and not isinstance(worth, float):
                worth += mpq(gain, self._game.scale)
            worths[label] = worth
        return worths

    def _wrong_advice(self) -> Iterator[str]:
        """Yield each fault in `policy`, `best` and `values`. To refuse a proved one is a fault."""
        by_place = {self._game.places[node]: node for node in self._choices}
        for (origin, side), node in by_place.items():
            at = self._state(node)
            value = self._values[node]
            if value is None and self._play._play.decision(origin, side).best:
                yield f"the policy does not secure the value of the choice {brief(at)}"
            is_shared = (origin, 1 - side) in by_place
            if side and is_shared:
                continue  # the public answers speak for the first mover where they can
            may_differ = is_shared and self._play._play.are_players_apart
            if value is not None and not may_differ and node in self._refused:
                yield f"the policy has no option for the choice {brief(at)}"
            worths = self._option_values(node)
            best = None
            if value is not None:
                best = tuple(label for label, worth in worths.items() if worth == value)
            if _unless_undefined(self._play.best, at) != best:
                yield f"the best options at {brief(at)} are {brief(best)}"
            if _unless_undefined(self._play.values, at) != _as_seen_by(side, worths):
                yield f"the options at {brief(at)} have other values than the library gives"

    def _wrong_totals(self) -> Iterator[str]:
        """Yield a fault if `certified.value`, or the mean of `game`, is not the proved value."""
        value = self._values[0]
        if value is None:
            return
        certified = self._play.certified
        if not _is_near(certified.value, value):
            yield "the certified value is another one"
        # Where rolls are paid for ever, gains may cancel them; the two have no means of their own.
        per_roll, _, _ = self._play._settings
        if isinstance(value, float) or (per_roll and self._play.game._law.may_not_end()):
            return
        if not _is_near(certified._earned(), value):
            yield "the game under the policy does not earn the value"

    def _unknown(self, node: int) -> Text:
        origin, side = self._game.places[node]
        state = self._state(node)
        if side:
            state = Swap(state)
        if self._play._model.kinds[origin] == ROLL:
            return unknown_text("v", state)
        return unknown_text("c", state)

    def _move_text(self, target: int, gain: int) -> Text:
        amount = mpq(gain, self._game.scale)
        if not self._nodes[target].moves:
            return _value_text(amount + self._game.never)
        if not gain:
            return self._unknown(target)
        plain, tex = _value_text(amount)
        plain_name, tex_name = self._unknown(target)
        return f"({plain} + {plain_name})", rf"\left({tex} + {tex_name}\right)"

    def _equation(self, node: int) -> Text:
        moves, owner = self._nodes[node]
        if owner:
            word = {1: "max", -1: "min"}[owner]
            options = [self._move_text(target, gain) for target, _, gain in moves]
            plain, tex = (", ".join(texts) for texts in zip(*options, strict=True))
            return equation(self._unknown(node), [(f"{word}({plain})", rf"\{word}({tex})")])
        merged: dict[tuple[int, int], int] = {}
        for target, weight, gain in moves:
            merged[target, gain] = merged.get((target, gain), 0) + weight
        total = sum(merged.values())
        terms = [
            term_text(public(mpq(weight, total)), factor_text(self._move_text(*move)))
            for move, weight in merged.items()
        ]
        return equation(self._unknown(node), terms)

    def _show_solution(self) -> None:
        """Write down the equations, their solution and the policy."""
        shown = self._inner[:SHOWN]
        sides = ""
        if any(side for _, side in self._game.places):
            sides = ", as the first mover sees it; Swap marks the other's turn"
        say(
            self._proof,
            "Let v(s) be the value of a state and c(a) that "
            f"of a choice{sides}. They obey:{how_many(len(self._inner))}",
            lines=list(map(self._equation, shown)),
        )
        solved = [equation(self._unknown(i), [_value_text(self._values[i])]) for i in shown]
        say(self._proof, "These values solve the equations:", lines=solved)
        taken = []
        for node in self._choices[:SHOWN]:
            plain, tex = self._unknown(node)
            label = brief(self._labels(node)[self._policy[node]])
            taken.append((f"{plain}: {label}", rf"{tex}:\ {label_text(label)}"))
        say(self._proof, f"The policy takes:{how_many(len(self._choices))}", lines=taken)

    def _show_check(self) -> None:
        """Write down what the checker has found."""
        proof = self._proof
        fault = self._fault or next(self._wrong_advice(), "") or next(self._wrong_totals(), "")
        if fault:
            say(proof, f"The check fails: {fault}.", False)
            return
        count = sum(self._values[node] is not None for node in self._inner)
        say(
            proof,
            f"Put in, they make all {count:,} equations hold exactly: the "
            "policy's option has the value of each choice, and no option is better.",
        )
        say(
            proof,
            "The policy does not stall, and stalling does not pay: "
            "equally good options cannot keep the play going "
            "for ever, except where never stopping earns the value.",
        )
        if any(isinstance(value, float) for value in self._values):
            say(
                proof,
                "An infinite value has a drift: a gain on each move "
                "in the long run, whose equations were checked too.",
            )
        if count < len(self._inner):
            say(
                proof,
                "A value that is marked ? is undefined, since the play may gain and lose for ever. "
                "It was bounded from both sides, and the other values do not depend on more.",
            )

    def verdict(self, own: Exact, claim: Any) -> Verdict:
        """Return the verdict on a claim about the value, or on the library's own."""
        proof = self._proof
        self._show_solution()
        self._show_check()
        proof.cite(
            "The optional stopping theorem, for the gains so far plus the value of the state"
        )
        proved = public(self._values[0])
        say(proof, "That is the library's value.", bool(proved == own))
        name = repr(self._play)[1:-1]
        assumptions = f"the rule of {name}; a play whose gains have no sum is not counted"
        claimed = own
        if claim is not None:
            claimed = claimed_value(claim)
        if proved is None:
            statement = f"The value under best play is {number_text(claimed)[0]}."
            return Verdict(statement, assumptions, tuple(proof.steps), None, (), "")
        return concluded(proof, {"the value under best play": (claimed, proved)}, assumptions)


def best_play_verdict(play: BestPlay, claim: Any) -> Verdict:
    """Check the public value, policy, best options and values against the explored rule."""
    own = play.value
    play._play.prepare(everywhere=True)
    return _Working(play).verdict(own, claim)
