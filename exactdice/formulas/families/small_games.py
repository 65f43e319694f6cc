"""The first games of a family, and what they suggest: domains, and the values in all states."""

from collections.abc import Sequence
from fractions import Fraction

import sympy
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.types import Expression
from exactdice.formulas.families.inequalities import Conditions
from exactdice.formulas.families.modes import Mode, N, domain_of, states_by_mode
from exactdice.formulas.families.quantities import Quantity
from exactdice.formulas.families.rule import FamilyRule
from exactdice.formulas.families.symbolic import NotProved
from exactdice.formulas.families.value_functions import bases_in, value_function
from exactdice.formulas.guessing.relations import Point, Table
from exactdice.formulas.samples import TooLarge, naming_the_place
from exactdice.games import Game, Stop
from exactdice.games.rule import State
from exactdice.proofs.algebra.budget import check_time

_FEWEST_GAMES = 8
_MOST_GAMES = 24
_ENOUGH_STATES = 600  # in all games together


class NoValueFunction(NotProved):
    """The values of the states of a mode fit no formula."""


class SmallGames:
    """The games from some n on, with the points (n, variables) of each mode in them."""

    def __init__(self, rule: FamilyRule, least: int) -> None:
        self.rule = rule
        self._least = least
        self._games: dict[int, Game] = {}
        states: dict[int, Sequence[State]] = {}
        for n in range(least, least + _MOST_GAMES):
            if len(states) >= _FEWEST_GAMES and sum(map(len, states.values())) >= _ENOUGH_STATES:
                break
            check_time()
            try:
                with naming_the_place(f"n = {n}"):
                    self._games[n] = rule.game(n, limits.SMALL_GAME_STATES)
            except TooLarge:
                raise NotProved(f"the game for n = {n} is too large to guess from") from None
            states[n] = [state for state in self._games[n].states if not isinstance(state, Stop)]
        self._points = states_by_mode(states)
        self._functions: dict[tuple[Quantity, Mode], Expression | None] = {}
        self._bases: list[Expression] = []  # of the powers in the values so far

    def domains(self, least: int) -> dict[Mode, Conditions]:
        """Return the domain of each mode. If the first of these games has it, so has `least`."""
        domains = {}
        for mode, points in self._points.items():
            first = min(n for n, *_ in points)
            if first == self._least:
                first = least
            domains[mode] = domain_of(mode, points, first)
        return domains

    def function(self, quantity: Quantity, mode: Mode, escapes: Sequence[Expression]) -> Expression:
        """Return a guess at the value of each state of a mode, or raise NotProved."""
        if (quantity, mode) not in self._functions:
            self._functions[quantity, mode] = self._guessed(quantity, mode, escapes)
        function = self._functions[quantity, mode]
        if function is None:
            raise NoValueFunction(f"no formula was found for the {quantity.words} from each state")
        return function

    def _guessed(
        self, quantity: Quantity, mode: Mode, escapes: Sequence[Expression]
    ) -> Expression | None:
        values: dict[Point, mpq] = {}
        for n, *numbers in self._points[mode]:
            game = self._games[n].start_at(mode.state(numbers))
            values[tuple(map(mpq, (n, *numbers)))] = self._value(quantity, game, n)
        table = Table((N, *mode.variables), values)
        bases = list(dict.fromkeys([*self._bases, *bases_in(table)]))
        function = value_function(table, self.domains(self._least)[mode], bases, escapes)
        if function is not None:
            powers = [power for power in function.atoms(sympy.Pow) if not power.args[1].is_Integer]
            self._bases = sorted({power.args[0] for power in powers}, key=str) + bases
        return function

    def table_of_starts(self, quantity: Quantity) -> Table:
        """Return the values of the games themselves."""
        values: dict[Point, mpq] = {}
        for n, game in self._games.items():
            values[mpq(n),] = self._value(quantity, game, n)
        return Table([N], values)

    def _value(self, quantity: Quantity, game: Game, n: int) -> mpq:
        check_time()
        value = quantity.of(game, self.rule, n)
        if not isinstance(value, Fraction):
            raise NotProved(f"the {quantity.words} is no fraction in some state for n = {n}")
        return mpq(value)
