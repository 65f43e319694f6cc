"""The answers of a Markov chain, under the user's names for its states.

`exactdice.chains` does the mathematics, on numbered nodes. Each question here has a twin,
`certified_...`, which gives Reals and need not find the fractions.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeVar

from exactdice import chains
from exactdice.arith.convert import public
from exactdice.arith.rings import Element
from exactdice.arith.types import Rational
from exactdice.chains import ROLL, Chain, absorption_chance, cycle_visits, mean_visits
from exactdice.die import Chances, Die, as_reals, chances_of
from exactdice.games.end_states import with_end_states
from exactdice.games.lazy_mapping import LazyMapping
from exactdice.games.rule import State
from exactdice.games.state_space import StateSpace
from exactdice.reals import Real

V = TypeVar("V")


def possible_outcomes(space: StateSpace) -> Chances:
    """Return the outcomes that can occur, as the keys of a table. Its values mean nothing."""
    return Chances(dict.fromkeys(space.outcomes(space.chain.ends), 1))


def outcomes(space: StateSpace) -> Chances:
    """Return the absorption probabilities, by outcome."""
    weights, total = space.chain.outcomes()
    by_outcome = dict(zip(space.outcomes(weights), weights.values(), strict=True))
    chances: Chances = chances_of(space.chain.ring, by_outcome, total)
    return chances


def certified_outcomes(space: StateSpace) -> Chances[Real]:
    """Return `outcomes` as Reals."""
    chances = _end_chances(space.chain)
    by_outcome = dict(zip(space.outcomes(chances), chances.values(), strict=True))
    return as_reals(Chances(by_outcome))  # so that 0 is a Real even where nothing ends


def _end_chances(chain: Chain) -> dict[int, Real]:
    if len(chain.ends) == 1 and not chain.recurrent_classes:
        return {chain.ends[0]: Real(1)}
    return {end: chain.certified(absorption_chance, frozenset([end])) for end in chain.ends}


def after(space: StateSpace, rolls: int) -> Die:
    """Return the distribution over the states and Stops after so many rolls."""
    chain = space.h_transformed.chain
    return _die_of_states(space, chain, chains.after(chain, rolls))


def certified_after(space: StateSpace, rolls: int) -> Chances[Real]:
    """Return `after` as Reals."""
    return _chances_of_states(space, chains.certified_after(space.chain, rolls))


def long_run(space: StateSpace) -> Die:
    """Return the long-run share of the time that is spent in each state and Stop."""
    return _die_of_states(space, space.chain, chains.long_run(space.chain))


def certified_long_run(space: StateSpace) -> Chances[Real]:
    """Return `long_run` as Reals.

    A recurrent class gets the chance of reaching it. Its states share that in proportion to their
    mean visits on one cycle, from a state of the class back to that state.
    """
    chain = space.chain
    shares = _end_chances(chain)
    for place, nodes in enumerate(chain.recurrent_classes):
        if len(chain.recurrent_classes) == 1 and not chain.ends:
            chance = Real(1)
        else:
            chance = chain.certified(absorption_chance, frozenset(nodes))
        if len(nodes) == 1:
            shares[nodes[0]] = chance
            continue
        share_of_a_visit = chance / chain.certified(cycle_visits, place, None)
        for node in nodes:
            shares[node] = chain.certified(cycle_visits, place, node) * share_of_a_visit
    return _chances_of_states(space, shares)


def visits(space: StateSpace) -> Mapping[State, Rational | float]:
    """Return the mean visits of each state: the start's row of the fundamental matrix."""

    def mean(node: int) -> Rational:
        return public(space.chain.exact(mean_visits, node))

    return _visits(space, mean, Fraction(0))


def certified_visits(space: StateSpace) -> Mapping[State, Real | float]:
    """Return `visits` as Reals."""

    def mean(node: int) -> Real:
        return space.chain.certified(mean_visits, node)

    return _visits(space, mean, Real(0))


def _visits(space: StateSpace, mean: Callable[[int], V], zero: V) -> LazyMapping[V | float]:
    """Return the visits of each state. mean(node) is asked about transient nodes in reach."""
    chain = space.chain
    recurrent = set[int]().union(*chain.recurrent_classes)
    nodes = {space.states[node]: node for node in space.order if chain.model.kinds[node] == ROLL}

    def value(node: int) -> V | float:
        if node in recurrent:
            return math.inf
        if chain.reached[node]:
            return mean(node)
        return zero

    return LazyMapping(nodes, value, ("state", "mean rolls"))


def _die_of_states(space: StateSpace, chain: Chain, weights: Mapping[int, Element]) -> Die:
    die: Die = chances_of(chain.ring, space.named(weights))
    return with_end_states(die, space.end_states)


def _chances_of_states(space: StateSpace, chances: Mapping[int, Real]) -> Chances[Real]:
    named: Chances[Real] = Chances(space.named(chances))
    return with_end_states(named, space.end_states)
