"""The best mean reward for each roll, in the long run, by Howard's multichain policy iteration.

Evaluate the policy, which gives mean rewards g and relative values h. At each choice, switch to an
option with a better g(target), or with the same and a better gain + h(target). When none is left,
the optimality equations hold, and the policy is the best from every node (Puterman, Markov Decision
Processes, sections 9.2 and 11.4).

A large process starts from the policy that floats find under a discount near 1. While that has one
recurrent class, balls are enough to improve it, and to prove it best unless options tie.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb
from gmpy2 import mpq

from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import precision
from exactdice.arith.progress import progress
from exactdice.arith.types import Integer
from exactdice.chains.builder import model_of_rows
from exactdice.chains.model import SECOND, Entry, Model
from exactdice.decisions.attractor import SEED, attractor, can_stop
from exactdice.decisions.discount import discounted
from exactdice.decisions.policy_evaluation import Evaluation, PolicyChain
from exactdice.decisions.scaling import Objective, is_large, scaled_game
from exactdice.decisions.solution import Decision, has_swaps
from exactdice.decisions.subgame import NOBODY, Subgame
from exactdice.errors import DiceError
from exactdice.reals import Real, computed

_NEARLY_ONE = 1 - mpq(1, 2**20)
_BITS = 128  # of the balls that compare options


class _BestPolicy(NamedTuple):
    """The move at each choice, and its chain.

    It has no evaluation if balls proved it best. Then it has one class, and all nodes one mean.
    """

    moves: dict[int, int]
    chain: PolicyChain
    evaluation: Evaluation | None


class MeanRewardOptimizer:
    """The questions of an `Optimizer`, for one player who wants the best mean reward.

    A play that stops earns 0 in the long run, so what an end pays does not count.
    """

    def __init__(self, model: Model, start: Sequence[Entry], objective: Objective) -> None:
        if has_swaps(model, start) or SECOND in model.kinds:
            raise DiceError("average=True is for one player, so it takes no Swap and no player=1")
        self._model = model
        self._start = start
        self._objective = objective._replace(payoffs=dict.fromkeys(model.ends, mpq(0)))
        scaled = scaled_game(model, self._objective, is_unfolded=False)
        self.scale = scaled.scale  # of all rewards and relative values
        self._game = Subgame.whole(scaled)
        self._choices = [node for node, owner in enumerate(self._game.owners) if owner != NOBODY]
        self._check_that_choices_lead_on()

    def _check_that_choices_lead_on(self) -> None:
        options: list[Sequence[int]] = [[] for _ in self._game.owners]
        for node in self._choices:
            options[node] = self._game.graph.row(node)
        if len(can_stop(options, needs_all=self._choices)) < len(options):
            raise DiceError(
                "the choices can go round without a roll, so there is no mean gain for each roll; "
                "let an option that waits lead to a state"
            )

    # Policy iteration

    @lazy
    def _best(self) -> _BestPolicy:
        uses_floats = is_large(self._model)
        policy = {node: self._game.hints[node] for node in self._choices}
        if uses_floats:
            policy = self._policy_from_floats()
        # Each round has a better policy, and there are only so many.
        for _ in progress(itertools.count(), "improving the policy"):
            chain = self._chain_of(policy)
            evaluation = None
            switches = None
            if uses_floats and chain.is_unichain:
                switches = self._switches_by_balls(policy, chain)
            if switches is None:
                evaluation = chain.evaluate()
                switches = self._switches(policy, evaluation)
            if not switches:
                return _BestPolicy(policy, chain, evaluation)
            policy = policy | switches
        raise AssertionError("the loop never ends")

    def _policy_from_floats(self) -> dict[int, int]:
        from exactdice.decisions.action_elimination import ActionElimination

        model, objective = discounted(self._model, self._objective, _NEARLY_ONE)
        hints = ActionElimination(scaled_game(model, objective, is_unfolded=False)).hints
        policy = {}
        for node in self._choices:
            place = int(hints[node]) - model.row_starts[node]
            policy[node] = self._model.row_starts[node] + place
        return policy

    def _chain_of(self, policy: dict[int, int]) -> PolicyChain:
        game = self._game
        rows = []
        rewards = list(game.constants)
        rolls = [0] * game.graph.size
        for node in range(game.graph.size):
            moves: Sequence[int] = game.graph.moves(node)
            if node in policy:
                moves = [policy[node]]
                rewards[node] = game.gains[policy[node]]
            elif moves and node not in self._objective.rerolls:
                rolls[node] = game.totals[node]
            rows.append([(game.graph.targets[move], game.weights[move]) for move in moves])
        return PolicyChain(model_of_rows(rows), rewards, rolls)

    def _switches(self, policy: dict[int, int], evaluation: Evaluation) -> dict[int, int]:
        """Return the best option at each choice where it beats that of the policy."""
        game = self._game
        (means, _), (relative, denominator) = evaluation
        switches = {}
        for node, taken in policy.items():
            sign = game.owners[node]
            worths = {}
            for move in game.graph.moves(node):
                target = game.graph.targets[move]
                onward = game.gains[move] * denominator + relative[target]
                worths[move] = sign * means[target], sign * onward
            best = max(worths, key=worths.__getitem__)
            if worths[best] > worths[taken]:
                switches[node] = best
        return switches | self._towards_better_means(policy | switches, means)

    def _towards_better_means(
        self, policy: dict[int, int], means: Sequence[Integer]
    ) -> dict[int, int]:
        """Return options that keep the mean, and lead to a choice whose new option betters it.

        No mean falls by them, and they close no new cycle. Without them, a better class would be
        found by one more node in each round.
        """
        graph = self._game.graph
        seeds = [node for node in policy if means[graph.targets[policy[node]]] != means[node]]
        if not seeds:
            return {}
        moves: list[Sequence[int]] = [graph.moves(node) for node in range(graph.size)]
        for node in policy:
            moves[node] = [
                move for move in moves[node] if means[graph.targets[move]] == means[node]
            ]
        options = []
        for row in moves:
            options.append([graph.targets[move] for move in row])
        switches = {}
        for node, place in attractor(options, seeds).items():
            if place != SEED and node in policy:
                switches[node] = moves[node][place]
        return switches

    def _switches_by_balls(
        self, policy: dict[int, int], chain: PolicyChain
    ) -> dict[int, int] | None:
        """Return options that are surely better. If there are none, but a doubt, return None."""
        switches = {}
        is_in_doubt = False
        with precision(2 * _BITS):
            enclosure = chain.enclose(_BITS)
            if enclosure is None:
                return None
            _, relative = enclosure
            for node, taken in policy.items():
                leads = self._leads(node, taken, relative)
                better = [move for move, lead in leads.items() if lead > 0]
                if better:
                    switches[node] = max(better, key=lambda move: leads[move].mid())
                is_in_doubt |= not all(lead < 0 for lead in leads.values())
        if is_in_doubt and not switches:
            return None
        return switches

    def _leads(self, node: int, taken: int, relative: list[arb]) -> dict[int, arb]:
        """Return by how much each option that does something else beats the one that is taken."""
        game = self._game
        targets = game.graph.targets
        leads = {}
        for move in game.graph.moves(node):
            if (targets[move], game.gains[move]) != (targets[taken], game.gains[taken]):
                gained = to_ball(game.gains[move] - game.gains[taken])
                lead = gained + relative[targets[move]] - relative[targets[taken]]
                leads[move] = game.owners[node] * lead
        return leads

    # The answers

    @lazy
    def evaluation(self) -> Evaluation:
        """The mean rewards and the relative values of the best policy, times `scale`."""
        return self._best.evaluation or self._best.chain.evaluate()

    @lazy
    def _only_mean(self) -> mpq:
        return self._best.chain.mean()

    def value_at(self, node: int) -> mpq:
        """Return the best mean reward from a node."""
        if self._best.evaluation is None:
            return self._only_mean / self.scale
        means, denominator = self._best.evaluation.means
        return mpq(means[node], denominator * self.scale)

    def value(self) -> mpq:
        """Return the best mean reward from the start."""
        weighted = mpq(0)
        for entry in self._start:
            weighted += int(entry.weight) * self.value_at(entry.node)
        return weighted / sum(int(entry.weight) for entry in self._start)

    def certified_mean(self) -> Real | None:
        """Return the mean reward of every node, if balls have shown that they share one."""
        if self._best.evaluation is not None:
            return None
        mean = computed(PolicyChain.ball_of_mean, self._best.chain, exact=PolicyChain.mean)
        return mean / self.scale

    def values(self, node: int) -> list[mpq]:
        """Return the best mean reward after each option of a choice."""
        return [self.value_at(target) for target in self._game.graph.row(node)]

    def decide(self, node: int, side: int | None = None) -> Decision:
        """Return the options that keep the best mean within reach, and the one that earns it."""
        targets = self._game.graph.row(node)
        best = list(range(len(targets)))
        if self._best.evaluation is not None:
            means, _ = self._best.evaluation.means
            best = [place for place in best if means[targets[place]] == means[node]]
        return Decision(best, self.policy(node))

    def policy(self, node: int) -> int:
        """Return the place of the option to take at a choice."""
        return self._best.moves[node] - self._model.row_starts[node]

    def prepare(self, *, everywhere: bool) -> None:
        """Work out all choices."""
        _ = self._best
