"""The verdict on a user's own game."""

from collections.abc import Mapping
from contextlib import suppress

from exactdice.arith.text import brief
from exactdice.decisions import Undefined
from exactdice.errors import DiceError, LimitError
from exactdice.games import BestPlay, Game
from exactdice.proofs.algebra.expressions import ExpressionLike
from exactdice.proofs.solutions.chain_proof import ClaimedChances, game_verdict
from exactdice.proofs.solutions.policy_proof import best_play_verdict
from exactdice.proofs.verdict import Verdict


def solution(
    game: Game | BestPlay,
    *,
    mean: ExpressionLike | None = None,
    outcomes: ClaimedChances | None = None,
    value: ExpressionLike | None = None,
) -> Verdict:
    """Prove a game's own answers; or prove or refute a claim about its mean, outcomes or value.

    Args:
        game: A Game or a BestPlay. For a BestPlay, `mean` and `outcomes` are those of its `game`.
        mean: The claimed mean number of rolls: a number, math.inf or a sympy expression.
        outcomes: The claimed chance of each of some outcomes.
        value: The claimed value of a BestPlay. It goes without `mean` and `outcomes`.

    Raises:
        DiceError: If the game is of another kind, or a claim does not fit it or is no number.
        LimitError: If the game is too large, or has too many outcomes to prove each.

    Examples:
        >>> from exactdice import until
        >>> solution(until.pattern([6, 6]))
        <proved: The mean number of rolls is 42; the chance of the outcome (6, 6) is 1.>
        >>> solution(until.pattern([6, 6]), mean=36).counterexample
        {'the mean number of rolls': Fraction(42, 1)}
    """
    if isinstance(game, BestPlay) and mean is None and outcomes is None:
        return best_play_verdict(game, value)
    if isinstance(game, BestPlay) and value is None:
        with suppress(LimitError, Undefined):  # then the claim is about `game` as it stands
            verdict = best_play_verdict(game, None)
            if not verdict:
                return verdict
        game = game.game
    if not isinstance(game, Game) or value is not None:
        raise DiceError(
            "solution takes a Game with mean= or outcomes=, "
            f"or a BestPlay with value=; got {brief(game)}"
        )
    if outcomes is not None and not isinstance(outcomes, Mapping):
        raise DiceError(f"outcomes must map outcomes to their chances, got {brief(outcomes)}")
    return game_verdict(game, mean, outcomes)
