"""From a question about a family to its formula: proved if that works, and else checked."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.errors import DiceError, UndecidedError
from exactdice.formulas.evaluation import Undefined, value_of
from exactdice.formulas.families.modes import N
from exactdice.formulas.families.proof import Proof
from exactdice.formulas.families.quantities import Quantity
from exactdice.formulas.families.rule import FamilyRule
from exactdice.formulas.families.small_games import NoValueFunction, SmallGames
from exactdice.formulas.families.symbolic import NotProved
from exactdice.formulas.families.working import verdict_of
from exactdice.formulas.guessing.sequences import Guess
from exactdice.formulas.parameters import Parameters
from exactdice.formulas.result import Claim, Formula
from exactdice.formulas.samples import Samples, TooLarge
from exactdice.formulas.search import checked_formula
from exactdice.proofs.algebra.budget import within
from exactdice.proofs.verdict import Step

_EXCEPTIONS = 2  # the first games may be unlike the rest, so a proof is also tried without them
_MOST_CONSTANTS = 40


class Question(NamedTuple):
    """What is asked of a family.

    Attributes:
        constants: The whole numbers that the rule's code names, in rising order.
        subject: The start of the verdict's statement.
    """

    rule: FamilyRule
    first: int
    constants: Sequence[int]
    quantity: Quantity
    subject: str


def answer(question: Question) -> Formula:
    """Return the formula, or raise UndecidedError."""
    result = within(limits.PROOF_SECONDS, lambda: _proof_or_obstacle(question))
    if isinstance(result, Proof):
        return _proved(question, result)
    obstacle = result or NotProved("the time for a proof ran out")
    suspects = [*question.constants, *obstacle.suspects]
    sizes = {n - question.first + 1 + shift for n in suspects for shift in (0, 1)}
    note = Step(f"It is not proved, since {obstacle}.", True, is_general=False, is_plain=True)
    try:
        return checked_formula(_samples(question), question.subject, sizes, [note])
    except UndecidedError as error:
        raise UndecidedError(f"{error}; and there is no proof, since {obstacle}") from None


def _samples(question: Question) -> Samples:
    def value(n: int) -> object:
        found = question.quantity.of(question.rule.game(n), question.rule, n)
        if isinstance(found, float):  # math.inf
            raise DiceError("the game may never end; if only the first ones do not, raise first")
        return found

    return Samples(value, Parameters(("n",), question.first, None), limits.FORMULA_SECONDS)


def _proof_or_obstacle(question: Question) -> Proof | NotProved:
    """Try the rule as it is. If its values fit no formula, the start may be the cause."""
    try:
        return _earliest_proof(question, question.rule)
    except NoValueFunction as obstacle:
        with suppress(NotProved):
            return _earliest_proof(question, question.rule.with_start_apart())
        return obstacle
    except NotProved as obstacle:
        return obstacle


def _earliest_proof(question: Question, rule: FamilyRule) -> Proof:
    """Return the proof with the earliest start, or raise what stood in the way of the latest."""
    constants = question.constants[-_MOST_CONSTANTS:]
    latest = question.first + _EXCEPTIONS
    small = SmallGames(rule, latest)
    for least in range(question.first, latest):
        with suppress(NotProved):
            return Proof(small, least, question.quantity, constants)
    return Proof(small, latest, question.quantity, constants)


def _proved(question: Question, proof: Proof) -> Formula:
    """Return the formula, from as early as the games before the proof agree with it."""
    samples = _samples(question)
    least = proof.least
    while least > question.first:
        n = mpq(least - 1)
        try:
            if value_of(proof.formula, {N: n}) != samples.value((n,)):
                break
        except (Undefined, TooLarge):
            break
        least -= 1
    claim = Claim(Guess(proof.formula), ("n",), {"n": least})
    return Formula(claim, verdict_of(proof, claim, question.subject))
