"""Write down the Bellman equations of a game with choices, their solution and the policy."""

from collections import Counter
from collections.abc import Mapping, Sequence

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.games import Swap
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.solutions.equation_text import (
    SHOWN,
    Printed,
    bracketed,
    equation,
    heading,
    joined,
    number_text,
    product_text,
    say,
    say_solved,
    sum_text,
    unknown_text,
    words_text,
)
from exactdice.proofs.solutions.game_graph import UnfoldedGame
from exactdice.proofs.solutions.names import name_text
from exactdice.proofs.solutions.policy_bounds import ProvedValue

_OPERATORS = {1: "max", -1: "min"}  # by owner


def show_solution(game: UnfoldedGame, values: Sequence[ProvedValue], proof: Proof) -> None:
    """Add the steps with the first equations and their values."""
    unknowns = game.inner_nodes()
    shown = unknowns[:SHOWN]
    definition = f"Let {meaning_of_unknowns(game, 'value')}"
    discount = game.stakes.discount
    if discount != 1:
        definition += f", under the discount {_value_text(discount).plain}"
    if any(side for _, side in game.places):
        definition += ", as the first mover sees it. Swap marks the other player's turn"
    lines = [_bellman_equation(game, node) for node in shown]
    say(proof, heading(f"{definition}. By the next move", len(unknowns), "equations"), lines)
    solved = [equation(unknown(game, node), [_value_text(values[node])]) for node in shown]
    say_solved(proof, solved, len(unknowns))


def meaning_of_unknowns(game: UnfoldedGame, noun: str) -> str:
    """Return the words that say what v and c are."""
    if game.stakes.do_states_choose:
        return f"c(s) be the {noun} of the state s, and v(s, a) that of what follows its action a"
    if game.space.rerolls:
        return (
            f"v(s) be the {noun} of the state s, and c(s, r, h) that of the hand h with r rolls "
            "left. In kept(s, r, d), the dice d lie on the table, and the next one is rolled"
        )
    if game.choices():
        return f"v(s) be the {noun} of the state s, and c(a) that of the choice a"
    return f"v(s) be the {noun} of the state s"


def show_policy(game: UnfoldedGame, policy: Mapping[int, int], proof: Proof) -> None:
    """Add the step with the first choices of the policy."""
    taken = []
    for node in list(policy)[:SHOWN]:
        choice = unknown(game, node)
        label = words_text(name_text(game.labels(node)[policy[node]]))
        taken.append(Printed(f"{choice.plain}: {label.plain}", rf"{choice.latex}:\ {label.latex}"))
    words = "The policy takes these options"
    if len(policy) == 1:
        words = "The policy takes this option"
    say(proof, heading(words, len(policy), "choices"), taken)


def _bellman_equation(game: UnfoldedGame, node: int) -> Printed:
    moves, owner = game.nodes[node]
    discount = game.stakes.discount
    if owner or discount == 1 or game.is_reroll(node):
        return equation(unknown(game, node), right_side(game, moves, owner))
    # The last move stands for the discount. Every move earns per_roll, which is not discounted.
    others = moves[:-1]
    terms = []
    per_roll = game.stakes.per_roll
    if per_roll != 0:
        terms.append(_value_text(per_roll))
    if others:
        paid = int(per_roll * game.scale)
        later = [(target, weight, gain - paid) for target, weight, gain in others]
        mean = bracketed(sum_text(right_side(game, later, owner)))
        terms.append(product_text(public(discount), mean))
    return equation(unknown(game, node), terms)


def right_side(
    game: UnfoldedGame, moves: Sequence[tuple[int, int, int]], owner: int
) -> list[Printed]:
    """Return the terms of the best, or of the mean, of gain + value over these moves."""
    if owner:
        return [best_of(owner, [_move_text(game, target, gain) for target, _, gain in moves])]
    weights: Counter[tuple[int, int]] = Counter()
    for target, weight, gain in moves:
        weights[target, gain] += weight
    terms = []
    for (target, gain), weight in weights.items():
        worth = _move_text(game, target, gain)
        is_unknown = gain == 0 and bool(game.nodes[target].moves)
        if len(weights) > 1 and not is_unknown:  # a number or a sum cannot follow a factor
            worth = bracketed(worth)
        terms.append(product_text(public(mpq(weight, weights.total())), worth))
    return terms


def best_of(owner: int, options: Sequence[Printed]) -> Printed:
    """Return max(...) or min(...)."""
    if len(options) == 1:
        return options[0]
    name = _OPERATORS[owner]
    plain, latex = joined(", ", options)
    return Printed(f"{name}({plain})", rf"\{name}({latex})")


def _move_text(game: UnfoldedGame, target: int, gain: int) -> Printed:
    """Return gain + v(target). For an end, that is a number."""
    amount = mpq(gain, game.scale)
    if not game.nodes[target].moves:
        return _value_text(amount + game.never)
    if gain == 0:
        return unknown(game, target)
    return joined(" + ", [_value_text(amount), unknown(game, target)])


def unknown(game: UnfoldedGame, node: int) -> Printed:
    """Return v(state), or c(choice)."""
    state = game.state(node)
    if game.places[node].side:
        state = Swap(state)
    if game.nodes[node].owner:
        return unknown_text("c", game.name_of(state))
    return unknown_text("v", game.name_of(state))


def _value_text(value: ProvedValue) -> Printed:
    if value is None:
        return Printed("?", "?")
    return number_text(public(value))
