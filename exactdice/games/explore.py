"""From a rule to a model, by breadth-first search from the start.

Each state gets the next number when it is first met, and the nodes are done in that order. So the
list of states is the queue, and the moves fill the model's compressed rows from left to right.
The user's step is called once for each state and face, and never again.
"""

import itertools
import operator
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.chains import END, FIRST, PLAIN, ROLL, Effect, Entry, Model, ModelBuilder
from exactdice.die import Die, Face, weights
from exactdice.errors import DiceError, warn
from exactdice.games.fingerprint import Fingerprints
from exactdice.games.growth import GrowthLimits, Weighed
from exactdice.games.rule import (
    Choice,
    Gain,
    Labelled,
    Rule,
    State,
    StepFunction,
    Stop,
    Swap,
    Target,
    check_hashable,
    note_move,
)
from exactdice.games.sides import Sides, SideTable
from exactdice.games.stakes import checked_gain
from exactdice.games.turn import NEEDS_BEST_PLAY, Turn
from exactdice.linalg import index_array

_CHUNK = 256  # nodes between two looks at the limits
# States that grow without a bound mostly show it early, so the first nodes go in shorter runs.
_EARLY_NODES = 8_192
_EARLY_RUN = 64
_MANY_FACES = 1_000  # after a roll of more, the limits are looked at at once
_FACES_SEARCHED = 99  # for a Stop, in a die that a step returned

_WRAPPERS = frozenset([Choice, Gain, Swap])
_EFFECTS = Gain | Swap
_USUAL = frozenset([tuple, int, frozenset, str])  # states of these types need no checks
_SWAP = Effect(swaps=True)
_START = object()  # the origin of the targets at which a play starts

# The nameless choices that led to one without a roll. By id, each has its node and itself.
Ancestors: TypeAlias = dict[int, tuple[int, Choice]]
_NO_ANCESTORS: Ancestors = {}


class Checkpoint(NamedTuple):
    """How far an Explorer had come."""

    done: int
    weights: int
    lengths: list[int]  # of all that only grows
    stops: int
    weighed: Weighed
    has_warned: bool


class Explorer:
    """Node i is states[i]: a state, a Stop, or the name of a choice. Weight k is that of faces[k].

    choose(name, options) gives the options of a choice that are to be followed.

    A move is named, in messages, by its origin and its label: the state and the face, or the
    choice and the option.
    """

    def __init__(
        self,
        rule: Rule,
        max_states: int,
        advice: str,
        choose: Callable[[Hashable, Labelled], Labelled],
    ) -> None:
        self._rule = rule
        self._choose = choose
        self.model = ModelBuilder().build()  # empty: for speed, `run` appends to it directly
        self.states: list[State] = []
        self._sides = SideTable(self.model.weights)
        self.faces = self._sides.faces
        self.nodes: dict[State, int] = {}  # of the states and Stops
        self.choices: dict[Hashable, int] = {}  # the nodes of the choices, by name

        # Few moves have an effect, so only those are listed.
        self._effect_moves = index_array()
        self._effect_ids = index_array()
        self._known_effects = {PLAIN: 0}
        # An effect and a wrapper after it, as one effect. For a Swap, the key is the effect's id
        # alone, so the key 0 is a Swap after no effect. For a Gain, it also has the amount.
        self._followed_by: dict[object, int] = {}

        # For the nodes of choices:
        self._waiting: dict[int, Labelled | Callable[[State], Labelled]] = {}
        self._ancestors: dict[int, Ancestors] = {}
        self._own_ancestors = _NO_ANCESTORS  # of the choice whose options are being followed
        self._fingerprints = Fingerprints()
        self._first_fingerprint: dict[int, int] = {}

        self._stops = 0
        self._weighed = Weighed()
        self._has_warned = False

        self.start = []
        for target, weight in weights(rule.start).items():
            node, effect_id = self._resolved(target, _START, None)
            self.start.append(Entry(node, weight, self.model.effects[effect_id]))
        self._limits = GrowthLimits(max_states, advice, self.states[0])
        self._only_die: Sides | None = None
        if isinstance(rule.die, Die):
            self._only_die = self._sides.of_die(rule.die)
        else:
            self._die_function = rule.die

    @property
    def done(self) -> int:
        """The number of nodes whose moves are known."""
        return len(self.model.row_starts) - 1

    @property
    def swaps(self) -> bool:
        """Whether a Swap has been met."""
        return any(effect.swaps for effect in self._known_effects)

    def finished(self) -> Model:
        """Find every node, and return the model."""
        for count in progress(self._chunks(), "finding states", scale=_CHUNK):
            if self.done < _EARLY_NODES:
                for _ in range(0, count, _EARLY_RUN):
                    self.run(_EARLY_RUN)
            else:
                self.run(count)
        model = self.model
        # The model's ring must have the symbols of the start too.
        model.weights += [entry.weight for entry in self.start if type(entry.weight) is not int]
        if self._effect_moves:
            model.effect_ids = index_array([0]) * len(model.targets)
            for move, effect_id in zip(self._effect_moves, self._effect_ids, strict=True):
                model.effect_ids[move] = effect_id
        return model

    def _chunks(self) -> Iterator[int]:
        while self.done < len(self.states):
            yield _CHUNK

    def run(self, count: int) -> None:
        """Find the moves of so many more nodes, or of all that are left.

        After an exception, `roll_back` before running on.

        This is the inner loop of every game, so it has its tables and methods in local names, and
        handles the usual targets itself: a plain state, a choice that has a name and a function,
        and a Swap to a known state. To look up an option is a choice's step, so one loop does both.
        """
        rule_step = self._rule.step
        only_die = self._only_die
        states = self.states
        nodes = self.nodes
        kinds = self.model.kinds
        targets = self.model.targets
        known_state = nodes.get
        known_choice = self.choices.get
        add_target = targets.append
        add_weight_ids = self.model.weight_ids.extend
        close_node = self.model.row_starts.append
        add_effect_move = self._effect_moves.append
        add_effect_id = self._effect_ids.append
        swap_id = self._followed_by.get(0, 0)  # the effect of a Swap alone, once one has been met
        step: StepFunction
        state: State
        after: Target
        for node in range(self.done, self.done + count):
            if node == len(states):
                break
            if kinds[node] == ROLL:
                step = rule_step
                state = states[node]
                faces, weight_ids = only_die or self._die_at(state)
            else:
                step = operator.getitem
                state = self._options_at(node)
                faces, weight_ids = self._sides.of_labels(state)
            for face in faces:
                try:
                    after = step(state, face)
                except Exception as error:
                    note_move(error, "step", states[node], face)
                    raise
                kind = type(after)
                try:
                    if kind not in _WRAPPERS:
                        target = known_state(after)
                        if target is not None:
                            add_target(target)
                            continue
                        if kind in _USUAL:
                            target = len(states)
                            nodes[after] = target
                            states.append(after)
                            kinds.append(ROLL)
                            add_target(target)
                            continue
                    elif kind is Choice and callable(after.options):
                        target = known_choice(after.at)
                        if target is None:
                            if after.at is not None:
                                add_target(self._new_choice(after.at, after))
                                continue
                        elif kinds[target] == FIRST + after.player:
                            add_target(target)
                            continue
                    elif kind is Swap and swap_id:
                        target = known_state(after.then)
                        if target is not None:
                            add_effect_move(len(targets))
                            add_effect_id(swap_id)
                            add_target(target)
                            continue
                except TypeError:
                    pass  # the general way names what is unhashable
                add_target(self._next_move(after, states[node], face))
            add_weight_ids(weight_ids)
            close_node(len(targets))
            if len(faces) > _MANY_FACES:
                self._check_limits()
        self._check_limits()

    def _check_limits(self) -> None:
        self._weighed = self._limits.check_bytes(self.states, self._weighed)
        rolling = len(self.nodes) - self._stops
        moves_to_come = rolling
        if self._only_die is not None:
            moves_to_come *= len(self._only_die[0])
        moves = max(self._count_moves(), moves_to_come)
        self._limits.check_counts(self.states, rolling, moves, self._stops + len(self.choices))

    def _count_moves(self) -> int:
        return len(self.model.targets)

    # From a target to its node

    def _next_move(self, target: Target, origin: State, label: Face) -> int:
        """Return the node to which the next move leads, and note its effect."""
        node, effect_id = self._resolved(target, origin, label)
        if effect_id:
            self._effect_moves.append(len(self.model.targets))
            self._effect_ids.append(effect_id)
        return node

    def _resolved(self, target: Target, origin: State, label: Face) -> tuple[int, int]:
        """Return the node of any target, and the id of the effect of its Gains and Swaps."""
        effect_id = 0
        try:
            while isinstance(target, _EFFECTS):
                effect_id = self._effect_with(effect_id, target)
                target = target.then
            if isinstance(target, Choice):
                return self._choice_node(target, origin, label), effect_id
            node = self.nodes.get(target)
        except TypeError:
            culprit = getattr(target, "amount", target)
            if isinstance(target, Choice):
                culprit = target.at
            check_hashable(culprit, self._source(origin, label))
            raise
        if node is None:
            node = self._new_state(target, origin, label)
        return node, effect_id

    def _effect_with(self, effect_id: int, wrapper: Gain | Swap) -> int:
        """Return the id of an effect that is followed by a Gain or a Swap."""
        key: object = effect_id
        if isinstance(wrapper, Gain):
            gain: object = wrapper.amount
            if type(gain) is Fraction:
                gain = gain.as_integer_ratio()  # which is quicker to hash
            key = effect_id, type(wrapper.amount), gain
        if key not in self._followed_by:
            own = _SWAP
            if isinstance(wrapper, Gain):
                own = Effect(checked_gain(wrapper.amount))
            effects = self.model.effects
            effect = effects[effect_id].then(own)
            if effect not in self._known_effects:
                self._known_effects[effect] = len(effects)
                effects.append(effect)
            self._followed_by[key] = self._known_effects[effect]
        return self._followed_by[key]

    def _source(self, origin: State, label: Face) -> str:
        """Return the words for where a target came from."""
        if origin is _START:
            return "the start is"
        if self.model.kinds[self.done] != ROLL:
            return f"the option {brief(label)} of the choice {brief(origin)} is"
        return f"step({brief(origin)}, {brief(label)}) returned"

    def _new_state(self, target: Target, origin: State, label: Face) -> int:
        """Number a state or a Stop that is met for the first time."""
        advice = "it must be the next state, or Stop(outcome) to end the game"
        if target is Stop:
            raise DiceError(f"{self._source(origin, label)} the class Stop; {advice}")
        if origin is not _START:
            if target is None:
                raise DiceError(f"{self._source(origin, label)} None; {advice}")
            if isinstance(target, Die) and not self._has_warned:
                self._doubt_die_as_state(target, origin, label)
        node = len(self.states)
        self.nodes[target] = node
        self.states.append(target)
        if isinstance(target, Stop):
            self._stops += 1
            self.model.kinds.append(END)
        else:
            self.model.kinds.append(ROLL)
        return node

    def _doubt_die_as_state(self, die: Die, origin: State, label: Face) -> None:
        """Warn, unless the rule may well mean it: die= is a function, and the die has no Stops."""
        has_stops = any(isinstance(face, Stop) for face in itertools.islice(die, _FACES_SEARCHED))
        if self._only_die is not None or has_stops:
            self._has_warned = True
            warn(
                f"{self._source(origin, label)} {brief(die)}, which is taken as a state and "
                "is not rolled; to roll it, go to a state for which die= gives that die"
            )

    # Choices

    def _choice_node(self, choice: Choice, origin: State, label: Face) -> int:
        """Return the node of a choice. One without a name is named for the move that led to it."""
        name = choice.at
        ancestors: Ancestors | None = None
        if name is None:
            if origin is _START:
                name = "start"
                ancestors = _NO_ANCESTORS
            else:
                name = origin, label
                ancestors = _NO_ANCESTORS
                if self.model.kinds[self.done] != ROLL:
                    ancestors = self._own_ancestors
            if id(choice) in ancestors:  # its own options lead back to it
                return ancestors[id(choice)][0]
            limits.NESTING.check(
                len(ancestors), "a row of choices without names", "name them with at="
            )
        kind = FIRST + choice.player
        node = self.choices.get(name)
        if node is None:
            node = self._new_choice(name, choice)
            if ancestors is not None:
                self._ancestors[node] = ancestors | {id(choice): (node, choice)}
        is_same = self.model.kinds[node] == kind
        if is_same and not callable(choice.options):
            fingerprint = self._fingerprints.of(choice.options)
            is_same = self._first_fingerprint.setdefault(node, fingerprint) == fingerprint
        if not is_same:
            raise DiceError(
                f"the choice {brief(name)} comes with two different sets of options or players; "
                "give each decision its own name with at="
            )
        return node

    def _new_choice(self, name: Hashable, choice: Choice) -> int:
        """Number a choice that is met for the first time."""
        node = len(self.states)
        self.choices[name] = node
        self.states.append(name)
        self.model.kinds.append(FIRST + int(choice.player))
        self._waiting[node] = choice.options
        return node

    def _options_at(self, node: int) -> Labelled:
        """Return the options of a choice that are to be followed. An end has none."""
        if self.model.kinds[node] == END:
            return {}
        name = self.states[node]
        options = self._choose(name, _listed_options(name, self._waiting[node]))
        del self._waiting[node]
        self._own_ancestors = self._ancestors.pop(node, _NO_ANCESTORS)
        return options

    # Dice

    def _die_at(self, state: State) -> Sides:
        try:
            die = self._die_function(state)
            if not isinstance(die, Turn):
                return self._sides.of_die(die)
        except Exception as error:
            error.add_note(f"while choosing the die for the state {brief(state)}")
            raise
        return self._take_turn(die, state)

    def _take_turn(self, turn: Turn, state: State) -> Sides:
        """Find the moves of a turn. Only a `TurnExplorer` can."""
        raise DiceError(NEEDS_BEST_PLAY)

    # Going back after an exception

    def _growing(self) -> list[Any]:
        """Return the lists, arrays and dicts that `run` adds to."""
        model = self.model
        return [
            model.row_starts,
            model.targets,
            model.weight_ids,
            model.kinds,
            model.effects,
            self.states,
            self.nodes,
            self.choices,
            self._effect_moves,
            self._effect_ids,
            self._known_effects,
            self._followed_by,
            self._waiting,
            self._ancestors,
            self._first_fingerprint,
        ]

    def checkpoint(self) -> Checkpoint:
        """Return what `roll_back` needs to come back to this point."""
        lengths = list(map(len, self._growing()))
        weight_count = len(self.model.weights)
        return Checkpoint(
            self.done, weight_count, lengths, self._stops, self._weighed, self._has_warned
        )

    def roll_back(self, checkpoint: Checkpoint) -> None:
        """Forget all that was found since. No choice may have got its moves in between."""
        for table, length in zip(self._growing(), checkpoint.lengths, strict=True):
            if isinstance(table, dict):
                while len(table) > length:
                    table.popitem()
            else:
                del table[length:]
        self._sides.roll_back(checkpoint.weights)
        self._stops = checkpoint.stops
        self._weighed = checkpoint.weighed
        self._has_warned = checkpoint.has_warned


def _listed_options(name: Hashable, options: Labelled | Callable[[State], Labelled]) -> Labelled:
    """Return the options of a choice, checked."""
    if callable(options):
        try:
            options = options(name)
        except Exception as error:
            error.add_note(f"while listing the options of the choice {brief(name)}")
            raise
    if type(options) is not dict:
        if not isinstance(options, Mapping):
            raise DiceError(
                f"the options of {brief(name)} must map labels to targets, got {brief(options)}"
            )
        options = dict(options.items())  # so that looking one up cannot fail
    if not options:
        raise DiceError(f"the choice {brief(name)} is empty; it needs at least one option")
    return options
