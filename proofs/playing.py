"""The proof that a policy is the best, and earns the value."""

import math
from typing import Any

from exactdice.proofs.checker import Node
from exactdice.proofs.verdict import Proof, Verdict
from exactdice.proofs.working import (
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
from gmpy2 import mpq

from exactdice.arith.convert import Exact, public
from exactdice.arith.text import brief
from exactdice.chains import ROLL, certificate
from exactdice.games import BestPlay, Swap
from exactdice.proofs import checker


def best_play_verdict(game: BestPlay, claim: Any) -> Verdict:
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
        return unknown_text(
            "v" if model.kinds[origin] == ROLL else "c", Swap(state) if side else state
        )

    def move(target: int, gain: Exact) -> tuple[str, str]:
        if not nodes[target].moves:
            return number_text(public(mpq(gain, found.scale) + never))
        amount = number_text(public(mpq(gain, found.scale)))
        return (
            (f"({amount[0]} + {name(target)[0]})", rf"\left({amount[1]} + {name(target)[1]}\right)")
            if gain
            else name(target)
        )

    inner = [i for i in range(1, len(nodes)) if nodes[i].moves]
    equations, taken = [], []
    for i in inner[:SHOWN]:
        moves, owner = nodes[i]
        if owner:
            word, options = "max" if owner > 0 else "min", [move(j, gain) for j, _, gain in moves]
            equations.append(
                equation(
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
                equation(
                    name(i),
                    [
                        term_text(public(mpq(w, total)), factor_text(move(*key)))
                        for key, w in merged.items()
                    ],
                )
            )
    for i in [i for i in inner if nodes[i].owner][:SHOWN]:
        label = brief(game._labels(found.origins[i][0])[found.policy[i]])
        taken.append((f"{name(i)[0]}: {label}", rf"{name(i)[1]}:\ {label_text(label)}"))
    sides = ", as the first mover sees it; Swap marks the other's turn" * any(
        side for _, side in found.origins
    )
    say(
        proof,
        "Let v(s) be the value of a state and c(a) that "
        f"of a choice{sides}. They obey:{how_many(len(inner))}",
        True,
        equations,
    )
    say(
        proof,
        "These values solve the equations:",
        True,
        [equation(name(i), [number_text(worth(i))]) for i in inner[:SHOWN]],
    )
    say(proof, f"The policy takes:{how_many(len(found.policy))}", True, taken)
    if fault:
        say(proof, f"The check fails: {fault}.", False)
    else:
        say(
            proof,
            f"Put in, they make all {len(inner):,} equations hold exactly: the "
            "policy's option has the value of each choice, and no option is better.",
        )
        say(
            proof,
            "The policy does not stall, and stalling does not pay: "
            "equally good options cannot keep the play going "
            "for ever, except where never stopping earns the value.",
        )
    if any(found.drifts):
        say(
            proof,
            "An infinite value has a drift: a gain on each move "
            "in the long run, whose equations were checked too.",
        )
    proof.cite("The optional stopping theorem, for the gains so far plus the value of the state")
    start = worth(0)
    say(proof, "That is the library's value.", bool(start == own))
    assumptions = f"the rule of {repr(game)[1:-1]}; a play whose gains have no sum is not counted"
    return concluded(
        proof,
        {"the value under best play": (start if claim is None else claimed_value(claim), start)},
        assumptions,
    )
