"""The proof of a formula for all games of a family from some n on.

For each n, let the domain be finite, hold the start, and be closed under the moves.

- If a finite m solves the mean's equation there, every play ends. For in a closed class without a
  Stop, the state with the least m would have m >= 1 + m.
- A play also ends if some linear form can fall with each roll, unless that roll can stop.
- If every play ends, each first-step equation has just one solution.

So formulas that are defined in the domain, and meet the equations in every case, are the values.
"""

import itertools
from collections.abc import Sequence

import sympy

from exactdice.arith.types import Expression
from exactdice.formulas.families.comparison import compare
from exactdice.formulas.families.face_sums import sum_over_faces
from exactdice.formulas.families.identities import is_defined, is_zero
from exactdice.formulas.families.inequalities import (
    Conditions,
    implies,
    is_empty,
    linear_terms,
    solution,
)
from exactdice.formulas.families.modes import Mode, N, Place
from exactdice.formulas.families.quantities import CHANCE, MEAN, Quantity, worth
from exactdice.formulas.families.reading import FACE, Case, End, Move, Reader
from exactdice.formulas.families.small_games import SmallGames
from exactdice.formulas.families.symbolic import NotProved
from exactdice.formulas.families.writing import conditions_text
from exactdice.formulas.guessing.tidying import gives_values, tidied


class Proof:
    """A proof that has passed, since making it raises NotProved otherwise.

    Attributes:
        domains: The conditions on n and the variables of each mode.
        starts: The cases of the start.
        cases: The cases of the rule.
        compared: The number of points at which those were compared with the real rule.
        rank: The linear form that shows that a play ends, unless the mean does.
        functions: The formulas of each quantity that is needed, by mode; under None, the start's.
    """

    def __init__(
        self, small: SmallGames, least: int, quantity: Quantity, constants: Sequence[int]
    ) -> None:
        self.quantity = quantity
        self.least = least
        self.domains = small.domains(least)
        for mode, domain in self.domains.items():
            _check_finite(mode, domain)

        reader = Reader(small.rule, list(self.domains))
        self.starts = reader.start_cases((N - self.least,))
        self.cases: list[Case] = []
        for mode, domain in self.domains.items():
            self.cases += reader.cases(mode, domain)
        self.compared = 0
        constants = [*constants, *(n for case in self.starts for n in _least_n(case))]
        for case in [*self.starts, *self.cases]:
            self.compared += compare(small.rule, case, constants)
            self._check_closed(case)

        self.rank = None
        if quantity is CHANCE:
            self.rank = _rank(self.cases)
        self.functions: dict[Quantity, dict[Mode | None, Expression]] = {}
        if self.rank is None:
            self._prove(MEAN, small)
        if quantity is not MEAN:
            self._prove(quantity, small)

    @property
    def formula(self) -> Expression:
        """The value at the start."""
        return self.functions[self.quantity][None]

    def value(self, quantity: Quantity, place: Place | None) -> Expression:
        """Return the formula for a state; or for the start, for None."""
        if place is None:
            return self.functions[quantity][None]
        return self.functions[quantity][place.mode].xreplace(place.substitution())

    def _check_closed(self, case: Case) -> None:
        for move in case.moves:
            if isinstance(move.arrival, Place):
                conditions = *case.conditions, *move.conditions()
                for bound in self.domains[move.arrival.mode]:
                    if not implies(conditions, bound.xreplace(move.arrival.substitution())):
                        raise _failure("a move may leave the states that small games have", case)

    def _prove(self, quantity: Quantity, small: SmallGames) -> None:
        self.functions[quantity] = {}
        for mode, domain in self.domains.items():
            function = small.function(quantity, mode, self._escapes(mode))
            if not is_defined(function, domain):
                raise NotProved(f"{function} may not be defined in every state")
            self.functions[quantity][mode] = function
        for case in self.cases:
            self._check_equation(quantity, case)
        self.functions[quantity][None] = self._start_value(quantity, small)
        for case in self.starts:
            self._check_equation(quantity, case)

    def _escapes(self, mode: Mode) -> list[Expression]:
        """Return the linear weights with which a state is left, as hints at harmonic numbers."""
        escapes = []
        for case in self.cases:
            if case.mode == mode:
                leaving = [move for move in case.moves if move.arrival != case.place]
                weight = sympy.expand(sympy.Add(*(move.total_weight() for move in leaving)))
                if weight.has(*mode.variables) and linear_terms(weight) is not None:
                    escapes.append(weight)
        return list(dict.fromkeys(escapes))

    def _start_value(self, quantity: Quantity, small: SmallGames) -> Expression:
        """Return a formula for the start, from its case for large n."""
        table = small.table_of_starts(quantity)
        last = max(self.starts, key=_least_n)
        formula = self._right_side(quantity, last)
        if not gives_values(formula, table):
            raise NotProved("the start of the small games has no one formula")
        for writing in (tidied(formula, table), formula):
            if is_defined(writing, (N - self.least,)):
                return writing
        raise NotProved(f"{formula} may not be defined for every n")

    def _right_side(self, quantity: Quantity, case: Case) -> Expression:
        sums = []
        for move in case.moves:
            term = worth(quantity, self.value, case.place, move.arrival)
            sums.append(sum_over_faces(term, move, case.conditions))
        return sympy.Add(*sums) / case.total_weight()

    def _check_equation(self, quantity: Quantity, case: Case) -> None:
        gap = self.value(quantity, case.place) - self._right_side(quantity, case)
        if not is_zero(gap, case.conditions):
            raise _failure("the guessed values do not meet the first-step equation", case)


def _failure(obstacle: str, case: Case) -> NotProved:
    """Return an obstacle in a case, whose least n is a suspect."""
    if case.own:
        obstacle += f" where {conditions_text(case)}"
    return NotProved(obstacle, *_least_n(case))


def _least_n(case: Case) -> list[int]:
    """Return the least n that a case has, if it is found."""
    point = solution(case.conditions)
    if point is None:
        return []
    return [point[N]]


def _check_finite(mode: Mode, domain: Conditions) -> None:
    """Check that no direction leads on for ever within the domain of one n."""
    directions = tuple(form.xreplace({N: sympy.S.Zero}).as_coeff_Add()[1] for form in domain)
    for variable, sign in itertools.product(mode.variables, (1, -1)):
        if not is_empty((*directions, sign * variable - 1)):
            raise NotProved("the states are not bounded by linear forms in n")


def _rank(cases: Sequence[Case]) -> Expression | None:
    """Return a linear form such that each case has a move that stops, or that lowers it."""
    all_variables = {case.mode.variables for case in cases if case.mode is not None}
    if len(all_variables) != 1:
        return None
    [variables] = all_variables
    for direction in itertools.product((0, 1, -1), repeat=len(variables)):
        rank = sympy.Add(*map(sympy.Mul, direction, variables))
        if all(any(_lowers(rank, move, case) for move in case.moves) for case in cases):
            return rank
    return None


def _lowers(rank: Expression, move: Move, case: Case) -> bool:
    if isinstance(move.arrival, End):
        return True
    fall = rank - rank.xreplace(move.arrival.substitution())
    falls = [fall]
    if move.faces is not None:
        falls = [fall.xreplace({FACE: face}) for face in move.faces]
    return any(implies(case.conditions, one - 1) for one in falls)
