"""The proof of a game's answers: the library solves, the checker checks, this writes it down."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import sympy
from exactdice.proofs.checker import Node
from exactdice.proofs.normal_form import expression, is_zero
from exactdice.proofs.verdict import Proof, Step, Verdict, text
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import Exact, is_sympy, public, to_sympy
from exactdice.arith.reading import infinity
from exactdice.arith.rings import INTEGERS
from exactdice.arith.text import brief
from exactdice.chains import ROLL, Vector, certificate
from exactdice.die import as_key
from exactdice.display import escaped
from exactdice.errors import DiceError
from exactdice.games import BestPlay, Game, Stop, Swap, board_of
from exactdice.proofs import checker
from exactdice.reals import Real, readable

_SHOWN = 12  # equations
_LONG_BITS = 270  # a longer fraction shows as its first digits


def solution(
    game: Game | BestPlay, *, mean: Any = None, outcomes: Any = None, value: Any = None
) -> Verdict:
    """Prove a game's own answers; or prove or refute a claim about its mean, outcomes or value.

    >>> from exactdice import until
    >>> solution(until.pattern([6, 6]), mean=36)
    <failed: The mean number of rolls is 36.>
    """
    if isinstance(game, BestPlay) and mean is None and outcomes is None:
        return _best_play(game, value)
    if isinstance(game, BestPlay) and value is None:
        game = game.game
    if not isinstance(game, Game) or value is not None:
        raise DiceError(
            "solution takes a Game with mean= or outcomes=, "
            f"or a BestPlay with value=; got {brief(game)}"
        )
    if not (outcomes is None or isinstance(outcomes, Mapping)):
        raise DiceError(f"outcomes must map outcomes to their chances, got {brief(outcomes)}")
    return _Working(game).verdict(mean, outcomes)


def _claim(value: Any) -> Exact:
    return infinity(value) or expression(value)


def _is_same(claimed: Exact, found: Exact) -> bool:
    if isinstance(claimed, float) or isinstance(found, float):
        return bool(claimed == found)
    return is_zero(claimed - to_sympy(found))


def _written(value: Exact) -> tuple[str, str]:
    """Return a number as text and as LaTeX."""
    if isinstance(value, float):
        return str(value), sympy.latex(sympy.oo if value > 0 else -sympy.oo)
    if (
        not is_sympy(value)
        and max(value.numerator.bit_length(), value.denominator.bit_length()) > _LONG_BITS
    ):
        digits = readable(Real(value), 15)
        return digits, _label(digits)
    return text(to_sympy(value)), text(to_sympy(value), sympy.latex)


def _label(words: str) -> str:
    return rf"\mbox{{{escaped(words)}}}"


def _lines(pairs: Sequence[tuple[str, str]]) -> tuple[str, str]:
    return "\n".join(line for line, _ in pairs), "\n".join(line for _, line in pairs)


def _said(
    proof: Proof, reason: str, holds: bool = True, lines: Sequence[tuple[str, str]] = ()
) -> None:
    proof.steps.append(Step(reason, holds, True, *_lines(lines), is_plain=True))


def _term(factor: Exact, name: tuple[str, str]) -> tuple[str, str]:
    plain, tex = _written(factor)
    if getattr(factor, "is_Add", False):
        plain, tex = f"({plain})", rf"\left({tex}\right)"
    return name if factor == 1 else (f"{plain} {name[0]}", rf"{tex}\,{name[1]}")


def _joined(left: tuple[str, str], terms: Sequence[tuple[str, str]]) -> tuple[str, str]:
    shown = [*terms[:_SHOWN], *[("...", r"\cdots")] * (len(terms) > _SHOWN)] or [("0", "0")]
    plain, tex = (f"{left[k]} = " + " + ".join(term[k] for term in shown) for k in (0, 1))
    return plain.replace("+ -", "- "), tex.replace("+ -", "- ")


def _unknown(letter: str, state: object) -> tuple[str, str]:
    name = brief(state) if not isinstance(state, tuple) else brief(state)[1:-1]
    return f"{letter}({name})", f"{letter}({_label(name)})"


def _some(count: int) -> str:
    return f" The first {_SHOWN} of {count:,} are shown, and all were checked." * (count > _SHOWN)


class _Working:
    """The first-step equations of a Game, on the states that it can reach."""

    def __init__(self, game: Game) -> None:
        board = board_of(game)
        self._name, self._states, self._kept = repr(game)[1:-1], board.states, board.chain.kept
        chain = self._chain = board.chain.given(None)
        self._ring, self._ends = chain.ring, board.chain.ends
        rows = (chain.model.row(i) if chain.reached[i] else () for i in range(len(board.states)))
        self._nodes = [Node([(j, w, 0) for j, w in row]) for row in rows]
        self._stuck = checker.stuck(self._nodes)
        self._open = [
            i for i, node in enumerate(self._nodes) if node.moves and i not in self._stuck
        ]
        self._proof = Proof("")

    def _exact(self, top: Any, bottom: Any) -> Exact:
        return public(
            self._ring.exact(self._ring.quotient(self._ring.lift(top), self._ring.lift(bottom)))
        )

    def _at_start(self, values: Vector) -> tuple[Any, Any]:
        masses = self._chain.masses
        return sum(w * values.tops[i] for i, w in masses.items()), values.bottom * sum(
            masses.values()
        )

    def _show(
        self,
        letter: str,
        meaning: str,
        values: Vector,
        fault: str,
        constant: Callable[[int], list[tuple[str, str]]],
        ends: Mapping[int, int],
    ) -> None:
        """Write down the equations, their solution and the substitution."""
        equations, solved, substituted = [], [], list[tuple[str, str]]()
        for i in self._open[:_SHOWN]:
            merged: dict[int, Any] = {}
            for j, weight, _ in self._nodes[i].moves:
                merged[j] = merged.get(j, 0) + weight
            total, name = sum(merged.values()), _unknown(letter, self._states[i])
            won = sum(w for j, w in merged.items() if j in ends)
            known = constant(i) + [_written(self._exact(won, total))] * bool(won)
            onward = [
                (self._exact(w, total), j)
                for j, w in merged.items()
                if self._nodes[j].moves and j not in self._stuck
            ]
            equations.append(
                _joined(
                    name, known + [_term(p, _unknown(letter, self._states[j])) for p, j in onward]
                )
            )
            own = _written(self._exact(values.tops[i], values.bottom))
            solved.append(_joined(name, [own]))
            if not substituted and len(own[0]) < 60 and letter != "u":
                others = [
                    (p, _written(self._exact(values.tops[j], values.bottom))) for p, j in onward
                ]
                substituted.append(
                    _joined(
                        own,
                        known
                        + [_term(p, (f"({a})", rf"\left({b}\right)")) for p, (a, b) in others],
                    )
                )
        count = len(self._open)
        _said(
            self._proof,
            f"Let {letter}(s) be {meaning} from the state s. By the first roll:{_some(count)}",
            True,
            equations,
        )
        _said(self._proof, "These values solve the equations:", True, solved)
        reason = (
            f"Put in, they make {'the' if count == 1 else f'each of the {count:,}'} "
            f"equation{'s' * (count != 1)} hold exactly"
        )
        _said(
            self._proof,
            f"The check fails: {fault}."
            if fault
            else reason + (". For the first:" if substituted else "."),
            not fault,
            substituted,
        )

    def _chances(
        self, goals: Sequence[int], meaning: str, *, is_shown: bool = True
    ) -> tuple[Vector, str]:
        values, given = self._chain.given(goals).prospects(0), dict.fromkeys(goals, 1)
        assert values is not None
        fault = checker.chain_fault(self._nodes, self._own(values), given, values.bottom)
        if is_shown:
            self._show("p", f"the chance {meaning}", values, fault, lambda _: [], given)
        return values, fault

    def _own(self, values: Vector) -> list[Any]:
        return [
            top if is_in else 0 for top, is_in in zip(values.tops, self._chain.reached, strict=True)
        ]

    def _mean(self, condition: Vector | None) -> Exact:
        if condition is None and self._stuck:
            state = brief(self._states[min(self._stuck)])
            _said(
                self._proof,
                f"The play can come to the state {state}, from which no Stop "
                "can be reached. So the mean number of rolls is infinite.",
            )
            return math.inf
        each, totals = condition or Vector([1] * len(self._nodes)), self._chain.flows.totals
        right = Vector(
            [total * top for total, top in zip(totals, each.tops, strict=True)], each.bottom
        )
        values = self._chain.values(("rolls", self._kept), lambda: right, 0)
        nodes = [
            Node([(j, w, each.tops[i]) for j, w, _ in node.moves])
            for i, node in enumerate(self._nodes)
        ]
        fault = checker.chain_fault(nodes, self._own(values), {}, values.bottom // each.bottom)
        top, bottom = self._at_start(values)
        if condition is None:
            self._show("m", "the mean number of rolls", values, fault, lambda _: [("1", "1")], {})
            return self._exact(top, bottom)
        meaning = "the mean of (the number of rolls if the condition is met, else 0)"
        self._show("u", meaning, values, fault, lambda i: [_unknown("p", self._states[i])], {})
        chance, scale = self._at_start(condition)
        return self._exact(top * scale, bottom * chance)

    def _outcomes(
        self, wanted: Sequence[Hashable], condition: Vector | None
    ) -> dict[Hashable, Exact]:
        ends = {self._states[end].outcome: end for end in self._ends}
        chance, scale = self._at_start(condition) if condition else (1, 1)
        found: dict[Hashable, Exact] = {}
        if len(self._chain.ends) == 1 and not self._stuck:
            return {outcome: mpq(outcome in ends) for outcome in wanted}
        limits.STEPS.check(
            20 * len(wanted) * len(self._chain.model.targets),
            "the proof of every outcome",
            "name some with outcomes=",
        )
        faults: list[str] = []
        for outcome in wanted:
            if outcome not in ends:
                _said(
                    self._proof,
                    f"No roll leads to {Stop(outcome)}"
                    + " under the condition" * bool(condition)
                    + ", so its chance is 0.",
                )
                found[outcome] = mpq(0)
                continue
            values, fault = self._chances(
                [ends[outcome]], f"of the outcome {brief(outcome)}", is_shown=not faults
            )
            faults.append(fault)
            top, bottom = self._at_start(values)
            found[outcome] = self._exact(top * scale, bottom * chance)
        if len(faults) > 1:
            _said(
                self._proof,
                f"The other {len(faults) - 1:,} "
                f"outcome{'s are' if faults[2:] else ' is'} checked in the same way.",
                not any(faults),
            )
        return found

    def verdict(self, mean: Any, outcomes: Mapping[Any, Any] | None) -> Verdict:
        """Return the verdict on the claims, or on the game's own answers."""
        proof, is_own = self._proof, mean is None and outcomes is None
        condition = (
            None
            if self._kept is None
            else self._chances(sorted(self._kept), "that the condition is met")[0]
        )
        found: dict[str, tuple[Exact, Exact]] = {}
        if is_own or mean is not None:
            own = self._mean(condition)
            found["the mean number of rolls"] = own if is_own else _claim(mean), own
        if is_own or outcomes is not None:
            claims = {as_key(x): _claim(chance) for x, chance in (outcomes or {}).items()}
            wanted = [self._states[end].outcome for end in self._ends] if is_own else list(claims)
            for outcome, own in self._outcomes(wanted, condition).items():
                if not is_own or outcome is not None or len(wanted) > 1 or self._stuck:
                    found[f"the chance of the outcome {brief(outcome)}"] = (
                        claims.get(outcome, own),
                        own,
                    )
        left = " The other states lead to no Stop, and have the value 0." * bool(self._stuck)
        _said(
            proof,
            "No other values solve them. Each of these states leads to "
            "a Stop. Where two solutions differ most, they would differ "
            "as much one roll on, and so at a Stop, where they agree." + left,
        )
        proof.cite(
            "The mean of a play is that of its first roll and of what follows (first-step analysis)"
        )
        symbols = self._ring is not INTEGERS
        return _concluded(
            proof, found, f"the rule of {self._name}" + "; every weight is positive" * symbols
        )


def _concluded(proof: Proof, found: Mapping[str, tuple[Exact, Exact]], assumptions: str) -> Verdict:
    """Compare each claim with what was proved. A counterexample maps a name to the right value."""
    wrong = {
        name: public(own)
        for name, (claimed, own) in found.items()
        if claimed is not own and not _is_same(claimed, own)
    }
    for name in [*wrong, *(x for x in found if x not in wrong)][: max(_SHOWN, len(wrong))]:
        claimed, own = found[name]
        ending = f", and not {_written(claimed)[0]}" * (name in wrong)
        _said(proof, f"So from the start, {name} is {_written(own)[0]}{ending}.", name not in wrong)
    parts = [f"{name} is {_written(claimed)[0]}" for name, (claimed, _) in list(found.items())[:4]]
    statement = (
        "; ".join(parts + [f"and so on for {len(found) - 4:,} more"] * (len(found) > 4))
        or "nothing is claimed"
    )
    return Verdict(
        f"{statement[0].upper()}{statement[1:]}.",
        assumptions,
        tuple(proof.steps),
        wrong or None,
        tuple(proof.theorems),
        "",
    )


def _best_play(game: BestPlay, claim: Any) -> Verdict:
    """Check the game as the first mover sees it, less `never`, with the payoffs as last gains."""
    own, proof = game.value, Proof("")
    found = certificate(game._play)
    nodes = [Node(moves, owner) for moves, owner in zip(found.rows, found.owners, strict=True)]
    fault = checker.play_fault(nodes, found.policy, found.drifts, found.values, found.unit)
    never, model = game._play.never, game._model

    def worth(node: int) -> Exact:
        drift = found.drifts[node]
        return (
            math.copysign(math.inf, 1 if drift > 0 else -1)
            if drift
            else public(mpq(found.values[node], found.unit * found.scale) + never)
        )

    def name(node: int) -> tuple[str, str]:
        origin, side = found.origins[node]
        state = game._states[origin]
        return _unknown("v" if model.kinds[origin] == ROLL else "c", Swap(state) if side else state)

    def move(target: int, gain: Exact) -> tuple[str, str]:
        if not nodes[target].moves:
            return _written(public(mpq(gain, found.scale) + never))
        amount = _written(public(mpq(gain, found.scale)))
        return (
            (f"({amount[0]} + {name(target)[0]})", rf"\left({amount[1]} + {name(target)[1]}\right)")
            if gain
            else name(target)
        )

    inner = [i for i in range(1, len(nodes)) if nodes[i].moves]
    equations, taken = [], []
    for i in inner[:_SHOWN]:
        moves, owner = nodes[i]
        if owner:
            word, options = "max" if owner > 0 else "min", [move(j, gain) for j, _, gain in moves]
            equations.append(
                _joined(
                    name(i),
                    [
                        (
                            f"{word}({', '.join(x for x, _ in options)})",
                            rf"\{word}({', '.join(x for _, x in options)})",
                        )
                    ],
                )
            )
        else:
            merged: dict[tuple[int, Exact], int] = {}
            for j, weight, gain in moves:
                merged[j, gain] = merged.get((j, gain), 0) + weight
            total = sum(merged.values())
            equations.append(
                _joined(
                    name(i),
                    [
                        _term(public(mpq(w, total)), _factor(move(*key)))
                        for key, w in merged.items()
                    ],
                )
            )
    for i in [i for i in inner if nodes[i].owner][:_SHOWN]:
        label = brief(game._labels(found.origins[i][0])[found.policy[i]])
        taken.append((f"{name(i)[0]}: {label}", rf"{name(i)[1]}:\ {_label(label)}"))
    sides = ", as the first mover sees it; Swap marks the other's turn" * any(
        side for _, side in found.origins
    )
    _said(
        proof,
        "Let v(s) be the value of a state and c(a) that "
        f"of a choice{sides}. They obey:{_some(len(inner))}",
        True,
        equations,
    )
    _said(
        proof,
        "These values solve the equations:",
        True,
        [_joined(name(i), [_written(worth(i))]) for i in inner[:_SHOWN]],
    )
    _said(proof, f"The policy takes:{_some(len(found.policy))}", True, taken)
    if fault:
        _said(proof, f"The check fails: {fault}.", False)
    else:
        _said(
            proof,
            f"Put in, they make all {len(inner):,} equations hold exactly: the "
            "policy's option has the value of each choice, and no option is better.",
        )
        _said(
            proof,
            "The policy does not stall, and stalling does not pay: "
            "equally good options cannot keep the play going "
            "for ever, except where never stopping earns the value.",
        )
    if any(found.drifts):
        _said(
            proof,
            "An infinite value has a drift: a gain on each move "
            "in the long run, whose equations were checked too.",
        )
    proof.cite("The optional stopping theorem, for the gains so far plus the value of the state")
    start = worth(0)
    _said(proof, "That is the library's value.", bool(start == own))
    assumptions = f"the rule of {repr(game)[1:-1]}; a play whose gains have no sum is not counted"
    return _concluded(
        proof,
        {"the value under best play": (start if claim is None else _claim(claim), start)},
        assumptions,
    )


def _factor(term: tuple[str, str]) -> tuple[str, str]:
    """Put a bare number in brackets, so that it can follow a factor."""
    return term if term[0][0] in "vc(" else (f"({term[0]})", rf"\left({term[1]}\right)")
