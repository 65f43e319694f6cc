"""What a best play is played for: its settings, checked."""

from typing import NamedTuple, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import Number, amount, is_number, rational, whole
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import FIRST, Model, VectorGain
from exactdice.errors import DiceError


class Stakes(NamedTuple):
    """Pickles hold these in their order, so a new one goes last, with a default."""

    per_roll: mpq
    never: mpq
    minimize: bool
    discount: mpq = mpq(1)
    is_average: bool = False
    do_states_choose: bool = False  # as in arrays; under a rule, a state rolls
    per_roll_by_player: tuple[mpq, ...] = ()  # with `players`, and then `per_roll` is 0

    def with_criterion(self, discount: Number | None, average: bool) -> "Stakes":
        """Return the stakes with the user's discount or mean, checked."""
        if discount is None:
            return self._replace(is_average=bool(average))
        if average:
            raise DiceError("give a discount or average=True, but not both")
        factor = rational(discount, "the discount")
        if not 0 <= factor <= 1:
            raise DiceError(
                f"the discount must be from 0 to 1, such as 0.95; got {brief(discount)}"
            )
        return self._replace(discount=factor)


def stakes_of_players(players: Number, per_roll: object, excluded: dict[str, bool]) -> Stakes:
    """Return the stakes of so many players. `excluded` tells which other settings were given."""
    count = whole(players, "players", 1)
    limits.PLAYERS.check(count, "the game")
    for name, is_given in excluded.items():
        if is_given:
            raise DiceError(
                f"players= takes no {name}: each player makes their own total as large as they "
                "can, and a play that never stops is worth its gains"
            )
    if is_number(per_roll) and per_roll == 0:
        per_roll = (0,) * count
    by_player = amounts_for(count, per_roll, "per_roll")
    return Stakes(mpq(0), mpq(0), minimize=False, per_roll_by_player=by_player)


def amounts_for(players: int, value: object, name: str) -> tuple[mpq, ...]:
    """Return a tuple with a number for each player, checked."""
    if not isinstance(value, tuple) or len(value) != players:
        raise DiceError(
            f"with players={players}, {name} must be a tuple of length {players}, with a number "
            f"for each player; got {brief(value)}"
        )
    return tuple(rational(entry, f"each entry of {name}") for entry in value)


def checked_gain(value: object) -> Exact:
    """Return the amount of a Gain, as an `Effect` holds it."""
    if isinstance(value, tuple) and value:
        return cast(Exact, VectorGain(amounts_for(len(value), value, "a Gain")))
    return amount(value, "a Gain")


def check_player(player: int, players: int | None) -> None:
    """Refuse a player whom the game lacks. Without `players`, it has 0 and 1."""
    if players is None and player > 1:
        raise DiceError(
            f"the rule has player={player}, but a zero-sum game has only the players 0 and 1; "
            "give BestPlay players=, and pay a tuple with a number for each player"
        )
    if players is not None and player >= players:
        raise DiceError(
            f"the rule has player={player}, but with players={players} the last is player "
            f"{players - 1}, since they count from 0"
        )


def check_choosers(model: Model, players: int | None) -> None:
    """Refuse a model with a choice of a player whom the game lacks."""
    check_player(max(model.kinds) - FIRST, players)
