"""The Markov chain that a strategy induces: a game in which every choice is made.

A Swap doubles the states, since each may then be met with either player to move. The outcomes are
then the first mover's payoffs.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from exactdice.arith.convert import public
from exactdice.arith.inputs import amount
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import END, ROLL, Chain, Entry, Model, VectorGain, induced_chain
from exactdice.die import Face, number
from exactdice.errors import DiceError
from exactdice.games.explore import Explorer
from exactdice.games.lazy_mapping import UnknownKey
from exactdice.games.rule import Choice, Labelled, Rule, State, Stop, Swap
from exactdice.games.state_space import StateSpace

# The label to take, by the name of the choice.
Strategy: TypeAlias = Callable[[State], Hashable] | Mapping[State, Hashable]
StopAt: TypeAlias = Callable[[int, int], Stop]  # the outcome of an end, on a side


def explored(rule: Rule, max_states: int, advice: str, strategy: Strategy | None) -> StateSpace:
    """Return the states of a rule, under the user's strategy if it has choices."""
    explorer = Explorer(rule, max_states, advice, partial(_chosen_option, strategy))
    model = explorer.finished()
    if not explorer.choices and not explorer.swaps:
        chain = Chain(model, explorer.start)
        return StateSpace(chain, explorer.states, explorer.faces, explorer.nodes)

    has_swaps = explorer.swaps
    if has_swaps and any(isinstance(effect.gain, VectorGain) for effect in model.effects):
        raise DiceError(
            "a rule whose Gains are tuples takes no Swap; keep whose turn it is in the state, and "
            "give each player's gain its own place in the tuple"
        )

    def only_move(node: int, side: int) -> int:
        return model.row_starts[node]

    def stop_at(node: int, side: int) -> Stop:
        if has_swaps:
            return paying_stop(explorer.states, node, side)
        stop: Stop = explorer.states[node]
        return stop

    return under_policy(model, explorer.start, explorer.states, explorer.faces, only_move, stop_at)


def _chosen_option(strategy: Strategy | None, name: Hashable, options: Labelled) -> Labelled:
    if strategy is None:
        raise DiceError(
            f"the rule has a Choice, at {brief(name)}; BestPlay finds the best strategy, and "
            "choose= plays one of your own"
        )
    try:
        if isinstance(strategy, Mapping):
            label = strategy[name]
        else:
            label = strategy(name)
    except Exception as error:
        if isinstance(strategy, Mapping) and isinstance(error, KeyError):
            raise UnknownKey(f"choose has no label for the choice {brief(name)}") from None
        error.add_note(f"in choose, for the choice {brief(name)}")
        raise
    if not isinstance(label, Hashable) or label not in options:
        raise DiceError(
            f"choose gave {brief(label)} for the choice {brief(name)}, whose labels are "
            f"{brief(list(options))}"
        )
    return {label: options[label]}


def payoff(stop: Stop) -> Exact:
    """Return the number that a Stop pays."""
    if stop.outcome is None:
        return 0
    try:
        return number(public(amount(stop.outcome, "an outcome")))
    except DiceError as error:
        raise DiceError(
            f"in a game with choices or swaps, {error}; {stop} pays no number"
        ) from None


def paying_stop(states: Sequence[State], node: int, side: int) -> Stop:
    """Return the Stop whose outcome is what an end pays the first mover."""
    if side == 0:
        return Stop(payoff(states[node]))
    return Stop(1 - payoff(states[node]))


def under_policy(
    model: Model,
    start: Sequence[Entry],
    states: Sequence[State],
    faces: Sequence[Face],
    choose: Callable[[int, int], int],
    stop_at: StopAt,
) -> StateSpace:
    """Return the chain without choices and swaps, in which choose(node, side) is the move made.

    The side is 1 after an odd number of swaps, and else 0.
    """
    induced, induced_start, origins = induced_chain(model, start, choose, stop_at)
    names: list[State] = []
    for origin in origins:
        node, side = divmod(origin, 2)
        if model.kinds[node] == END:
            names.append(stop_at(node, side))
            continue
        state = states[node]
        if model.kinds[node] != ROLL:  # choices that go round without a roll
            state = Choice({}, at=state)
        if side == 1:
            state = Swap(state)
        names.append(state)
    return StateSpace(Chain(induced, induced_start), names, [*faces, None])
