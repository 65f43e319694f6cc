"""A discount as a chance to stop.

    v(s) = per_roll + d * (the mean worth of what a roll leads to)

That is the value of a game without a discount, in which each roll stops the play with the chance
1 - d, and then pays nothing more. So the solvers of total rewards solve discounted games too.
"""

from gmpy2 import mpq

from exactdice.chains.builder import ModelBuilder
from exactdice.chains.model import END, ROLL, Model
from exactdice.decisions.scaling import Objective


def discounted(model: Model, objective: Objective, discount: mpq) -> tuple[Model, Objective]:
    """Return the game in which rolls may stop, at a new last node. The others keep their numbers.

    A choice keeps its options in their order.
    """
    if discount == 1:
        return model, objective
    going_on = int(discount.numerator)
    stopping = int(discount.denominator) - going_on
    weights = model.whole_weights
    scaled_ids = len(weights)  # from here on, the weights stand again, times `going_on`
    builder = ModelBuilder([*weights, *(going_on * weight for weight in weights)], model.effects)
    stop = model.graph.size
    for node, kind in enumerate(model.kinds):
        is_discounted = kind == ROLL and node not in objective.rerolls
        total = 0
        for move in model.graph.moves(node):
            weight_id = model.weight_ids[move]
            total += weights[weight_id]
            if not is_discounted:
                builder.add_move(model.targets[move], weight_id, model.effect_id(move))
            elif going_on:
                builder.add_move(model.targets[move], scaled_ids + weight_id, model.effect_id(move))
        if is_discounted:
            builder.add_move(stop, builder.weight_id(stopping * total))
        builder.close_node(kind)
    builder.close_node(END)
    return builder.build(), objective._replace(payoffs={**objective.payoffs, stop: mpq(0)})
