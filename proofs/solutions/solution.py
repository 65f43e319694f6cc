"""The verdict on a user's own game."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from exactdice.arith.text import brief
from exactdice.decisions import Undefined
from exactdice.errors import DiceError, LimitError
from exactdice.games import BestPlay, Game
from exactdice.proofs.solutions.chain_proof import Working
from exactdice.proofs.solutions.policy_proof import best_play_verdict
from exactdice.proofs.verdict import Verdict


def solution(
    game: Game | BestPlay, *, mean: Any = None, outcomes: Any = None, value: Any = None
) -> Verdict:
    """Prove a game's own answers; or prove or refute a claim about its mean, outcomes or value.

    >>> from exactdice import until
    >>> solution(until.pattern([6, 6]), mean=36)
    <failed: The mean number of rolls is 36.>
    """
    if isinstance(game, BestPlay) and mean is None and outcomes is None:
        return best_play_verdict(game, value)
    if isinstance(game, BestPlay) and value is None:
        with suppress(LimitError, Undefined):  # then the claim is about `game` as it stands
            if not (played := best_play_verdict(game, None)):
                return played
        game = game.game
    if not isinstance(game, Game) or value is not None:
        raise DiceError(
            "solution takes a Game with mean= or outcomes=, "
            f"or a BestPlay with value=; got {brief(game)}"
        )
    if not (outcomes is None or isinstance(outcomes, Mapping)):
        raise DiceError(f"outcomes must map outcomes to their chances, got {brief(outcomes)}")
    return Working(game).verdict(mean, outcomes)
