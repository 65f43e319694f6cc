"""Best play: Markov decision processes, and stochastic games of perfect information.

A play is worth the sum of its gains, and may go on for ever. Read `subgame` first,
for the Bellman equations, and then `optimizer`, which is the way in.

| Module | Its job |
|---|---|
| `subgame`, `scaling` | The game in whole numbers |
| `quotient` | A smaller game with the same values |
| `value_iteration` | Values in floats, which nothing trusts |
| `action_elimination` | A proved bound on their error, which rules options out |
| `live_moves`, `substitution` | The subgame of the options that are left |
| `stretches` | That subgame, with each turn as one roll |
| `topological` | Its exact values, one strongly connected component at a time |
| `components` | The exact methods for one component |
| `strategy_iteration`, `laurent` | The method for any component, also where a player may stall |
| `attractor` | Where a player can force the play to go |
| `lazy_solution` | Only as much of all that as a question needs |
| `solution`, `optimizer` | The answers at the nodes of the model, for either player |
| `discount` | A discount, as a chance to stop |
| `mean_reward`, `policy_evaluation` | The best mean reward for each roll, and that of one policy |
| `general_sum`, `cyclic_game`, `equilibrium` | Apart from those: a payoff for each player |
| `certificate` | The numbers with which a checker can verify a policy |
"""

from exactdice.decisions.certificate import best_reply
from exactdice.decisions.discount import discounted
from exactdice.decisions.lazy_solution import Undefined
from exactdice.decisions.mean_reward import MeanRewardOptimizer
from exactdice.decisions.optimizer import Optimizer
from exactdice.decisions.scaling import Objective

__all__ = ["MeanRewardOptimizer", "Objective", "Optimizer", "Undefined", "best_reply", "discounted"]
