"""Fill a `Model`, node by node."""

from collections.abc import Iterable, Sequence

from exactdice.arith.types import Exact
from exactdice.chains.model import END, PLAIN, ROLL, Effect, Model
from exactdice.linalg import index_array


class ModelBuilder:
    """Add the moves of a node, close it, and go on to the next. At last, `build` once.

    The tables of weights and effects may start as those of another model, whose ids then hold.

    >>> builder = ModelBuilder()
    >>> builder.add_move(0, builder.weight_id(5))
    >>> builder.add_move(1, builder.weight_id(1))
    >>> builder.close_node(ROLL)
    >>> builder.close_node(END)
    >>> list(builder.build().row(0))
    [(0, 5), (1, 1)]
    """

    def __init__(self, weights: Iterable[Exact] = (), effects: Iterable[Effect] = (PLAIN,)) -> None:
        self._row_starts = index_array([0])
        self._kinds = bytearray()
        self._targets = index_array()
        self._weight_ids = index_array()
        self._effect_ids = index_array()  # up to the last move that is not plain
        self._weights = list(weights)
        self._effects = list(effects)
        self._known_weights: dict[tuple[int, Exact], int] = {}
        self._known_effects = {PLAIN: 0}

    @staticmethod
    def continuing(model: Model) -> "ModelBuilder":
        """Return a builder that has a copy of those nodes of a model whose moves are known."""
        builder = ModelBuilder(model.weights, model.effects)
        builder._row_starts = model.row_starts[:]
        builder._kinds = model.kinds[: len(model.row_starts) - 1]
        builder._targets = model.targets[:]
        builder._weight_ids = model.weight_ids[:]
        builder._effect_ids = model.effect_ids[:]
        return builder

    def weight_id(self, weight: Exact, label: int = 0) -> int:
        """Return the id of a weight. Equal weights with different labels get different ids."""
        weight_id = self._known_weights.setdefault((label, weight), len(self._weights))
        if weight_id == len(self._weights):
            self._weights.append(weight)
        return weight_id

    @property
    def labels(self) -> list[int]:
        """The label of each id that `weight_id` gave, in their order."""
        return [label for label, _ in self._known_weights]

    def effect_id(self, effect: Effect) -> int:
        """Return the id of an effect."""
        if effect is PLAIN:
            return 0
        effect_id = self._known_effects.setdefault(effect, len(self._effects))
        if effect_id == len(self._effects):
            self._effects.append(effect)
        return effect_id

    def add_move(self, target: int, weight_id: int, effect_id: int = 0) -> None:
        """Give the open node one more move."""
        if effect_id:
            if len(self._effect_ids) < len(self._targets):
                self._catch_up_effects()
            self._effect_ids.append(effect_id)
        self._targets.append(target)
        self._weight_ids.append(weight_id)

    def _catch_up_effects(self) -> None:
        plain_moves = len(self._targets) - len(self._effect_ids)
        self._effect_ids.extend([0] * plain_moves)

    def close_node(self, kind: int) -> None:
        """Make a node of the moves that were added since the last one."""
        self._row_starts.append(len(self._targets))
        self._kinds.append(kind)

    def add_row(self, row: Iterable[tuple[int, Exact]]) -> None:
        """Add a roll with these (target, weight), or an end if there are none."""
        for target, weight in row:
            self._targets.append(target)
            self._weight_ids.append(self.weight_id(weight))
        if len(self._targets) == self._row_starts[-1]:
            self.close_node(END)
        else:
            self.close_node(ROLL)

    def redirect(self, new_targets: Sequence[int]) -> None:
        """Let each move so far that leads to node i lead to new_targets[i]."""
        self._targets = index_array(map(new_targets.__getitem__, self._targets))

    def build(self) -> Model:
        """Return the model. It takes over the builder's arrays."""
        if self._effect_ids:
            self._catch_up_effects()
        return Model(
            self._row_starts,
            self._targets,
            self._weight_ids,
            self._weights,
            self._kinds,
            self._effect_ids,
            self._effects,
        )


def model_of_rows(rows: Iterable[Iterable[tuple[int, Exact]]]) -> Model:
    """Return the chain with these (target, weight) from each node. One without any is an end."""
    builder = ModelBuilder()
    for row in rows:
        builder.add_row(row)
    return builder.build()
