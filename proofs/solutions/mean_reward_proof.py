"""The proof of a best mean reward: the optimality equations of a multichain decision process.

The library proposes each node's mean gain g and its relative value. The checker puts them into the
equations of the explored rule, with the public `policy`. Each public answer is held against them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.arith.text import brief
from exactdice.decisions import MeanRewardOptimizer
from exactdice.games import BestPlay
from exactdice.proofs import checker
from exactdice.proofs.algebra.expressions import ExpressionLike
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.checker import Whole, Witness
from exactdice.proofs.solutions import bellman_text
from exactdice.proofs.solutions.equation_text import (
    SHOWN,
    ExactOrInfinite,
    Printed,
    ValueClaim,
    claimed_value,
    conclude,
    encloses,
    equation,
    heading,
    joined,
    number_text,
    product_text,
    say,
    say_solved,
)
from exactdice.proofs.solutions.game_graph import UnfoldedGame, unfold
from exactdice.proofs.solutions.names import rule_text
from exactdice.proofs.verdict import Verdict

_MEAN = Printed("g", "g")


def mean_reward_verdict(
    play: BestPlay, optimizer: MeanRewardOptimizer, claim: ExpressionLike | None
) -> Verdict:
    """Return the verdict on a claim about the best mean gain; without one, on the library's own."""
    game = unfold(play._adviser.space, play._settings)
    policy = {}
    for node in game.choices():
        policy[node] = game.labels(node).index(play.policy[game.state(node)])
    witness = _witness(game, optimizer)
    means = [mpq(drift, witness.unit * game.scale) for drift in witness.drifts]
    proof = Proof("")
    step = "roll"
    if play._settings.do_states_choose:
        step = "step"
    _show_equations(game, witness, means, step, proof)
    rerolls = set(filter(game.is_reroll, game.inner_nodes()))
    fault = checker.mean_reward_fault(game.nodes, policy, witness, rerolls)
    fault = fault or next(_public_faults(play, game, means), "")
    if fault:
        say(proof, f"The check fails: {fault}.", holds=False)
    else:
        _show_check(game, policy, step, proof)
    proof.cite("the optimality equations of the mean reward (Howard; Puterman, chapters 9 and 11)")
    claimed: ExactOrInfinite = play.value
    if claim is not None:
        claimed = claimed_value(claim)
    claims = {f"the best mean gain for each {step}": ValueClaim(claimed, public(means[0]))}
    return conclude(proof, claims, rule_text(repr(play)[1:-1]))


def _witness(game: UnfoldedGame, optimizer: MeanRewardOptimizer) -> Witness:
    """Return the library's numbers for the checker. The start is one more roll before them."""
    (means, mean_unit), (relative, relative_unit) = optimizer.evaluation
    start_moves = game.nodes[0].moves
    start_weight = sum(weight for _, weight, _ in start_moves)
    unit = mean_unit * relative_unit * optimizer.scale * start_weight
    drifts: list[Whole] = [0]
    values: list[Whole] = [0]
    for origin, _ in game.places[1:]:
        drifts.append(means[origin] * (relative_unit * game.scale * start_weight))
        values.append(relative[origin] * (mean_unit * game.scale * start_weight))
    for target, weight, gain in start_moves:  # all these have the start's weight as a factor
        drifts[0] += weight * (drifts[target] // start_weight)
        values[0] += weight * ((gain * unit + values[target]) // start_weight)
    values[0] -= drifts[0]
    return Witness(drifts, values, unit)


def _public_faults(play: BestPlay, game: UnfoldedGame, means: list[mpq]) -> Iterator[str]:
    """Yield each public answer that is not the proved one."""
    if play.value != means[0] or not encloses(play.certified.value, means[0]):
        yield "the library gives another value for the start"
    for node in game.state_nodes():
        if play.value_at(game.state(node)) != means[node]:
            yield f"the state {brief(game.state(node))} has another value than the library gives"
    for node in game.choices():
        at = game.state(node)
        after = [means[target] for target in game.nodes[node].targets()]
        worths = dict(zip(game.labels(node), after, strict=True))
        best = tuple(label for label, worth in worths.items() if worth == means[node])
        if play.values(at) != worths or play.best(at) != best:
            yield f"the options at {brief(at)} have other values than the library gives"


# The text


def _show_equations(
    game: UnfoldedGame, witness: Witness, means: list[mpq], step: str, proof: Proof
) -> None:
    unknowns = game.inner_nodes()
    if not unknowns:
        say(proof, "The play starts at a Stop, so it earns nothing in the long run.")
        return
    shown = unknowns[:SHOWN]
    has_one_mean = len(set(means)) == 1
    relative = bellman_text.meaning_of_unknowns(game, "relative value")
    if has_one_mean:
        definition = f"Let g be the mean gain for each {step}. Let {relative}"
        solved = [equation(_MEAN, [number_text(public(means[0]))])]
    else:
        definition = f"Let {relative}. Let g[...] be the mean gain for each {step} from there"
        solved = []
    lines = []
    for node in shown:
        unknown = bellman_text.unknown(game, node)
        moves, owner = game.nodes[node]
        mean = _MEAN
        if not has_one_mean:
            mean = _mean_of(game, node)
            lines.append(equation(mean, _next_means(game, node)))
            solved.append(equation(mean, [number_text(public(means[node]))]))
        left = unknown
        if owner:
            moves = [move for move in moves if means[move[0]] == means[node]]
        elif not game.is_reroll(node):
            left = joined(" + ", [mean, unknown])
        lines.append(equation(left, bellman_text.right_side(game, moves, owner)))
        value = mpq(witness.values[node], witness.unit * game.scale)
        solved.append(equation(unknown, [number_text(public(value))]))
    words = f"{definition}. By the next move"
    if not has_one_mean and game.choices():
        words += ", where a relative value is taken over the options with the best mean gain"
    say(proof, heading(words, len(unknowns), "places"), lines)
    say_solved(proof, solved, max(2, len(unknowns)))


def _mean_of(game: UnfoldedGame, node: int) -> Printed:
    if not game.nodes[node].moves:
        return number_text(0)
    plain, latex = bellman_text.unknown(game, node)
    return Printed(f"g[{plain}]", f"g[{latex}]")


def _next_means(game: UnfoldedGame, node: int) -> list[Printed]:
    """Return the terms of the best, or of the mean, of g over the moves of a node."""
    moves, owner = game.nodes[node]
    if owner:
        return [bellman_text.best_of(owner, [_mean_of(game, target) for target, _, _ in moves])]
    weights: Counter[int] = Counter()
    for target, weight, _ in moves:
        weights[target] += weight
    terms = []
    for target, weight in weights.items():
        if game.nodes[target].moves:
            terms.append(product_text(public(mpq(weight, weights.total())), _mean_of(game, target)))
    return terms


def _show_check(game: UnfoldedGame, policy: Mapping[int, int], step: str, proof: Proof) -> None:
    if not game.inner_nodes():
        return
    say(proof, "Substituting them makes every equation hold exactly.")
    if policy:
        bellman_text.show_policy(game, policy, proof)
        say(proof, "Each option that the policy takes attains the best in its equations.")
    say(
        proof,
        f"So under the policy, each {step} adds just g, on average, to the gains so far plus the "
        "relative value, and no other way to play does better in the long run. The relative values "
        "are bounded, so g is the best mean gain.",
    )
