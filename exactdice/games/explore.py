"""From a rule to a model, breadth first. The user's functions are called here alone, once each."""

import itertools
import numbers as abstract
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.arith.inputs import amount
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import END, FIRST, PLAIN, ROLL, Effect, Entry, Model, ModelBuilder
from exactdice.die import Die, Face, weights
from exactdice.errors import DiceError, LimitError, warn
from exactdice.games.rule import (
    Choice,
    Gain,
    Rule,
    State,
    Stop,
    Swap,
    Target,
    check_hashable,
    note_move,
)
from exactdice.linalg import index_array

_CHUNK = 64  # nodes between two looks at the limits
_REMEMBERED = 50_000  # dice and sets of labels
_WRAPPERS = frozenset([Choice, Gain, Swap])
_USUAL = frozenset([tuple, int, frozenset, str])
_SWAP = Effect(swaps=True)
_START = object()

Slots = tuple[list[Face], "Any"]  # faces, and their codes


class Checkpoint(NamedTuple):
    """How far an Explorer had come."""

    done: int
    weights: int
    lengths: list[int]  # of all that only grows
    counts: tuple[int, int, int, bool]


class Explorer:
    """Node i is states[i]: a state, a Stop, or the name of a choice. Code c has faces[c].

    choose(name, options) gives the options of a choice that are to be followed.
    """

    def __init__(
        self,
        rule: Rule,
        most: int,
        advice: str,
        choose: Callable[[Hashable, Mapping[Any, Target]], Mapping[Any, Target]],
    ) -> None:
        self._rule, self._most, self._advice, self._choose = rule, most, advice, choose
        self.states: list[State] = []
        self.nodes: dict[State, int] = {}
        self.names: dict[Hashable, int] = {}
        self.faces: list[Face] = []
        self.model = ModelBuilder().build()  # empty: for speed, `run` appends to it directly
        self._marked, self._marks = index_array(), index_array()  # the moves that have an effect
        self._effects = {PLAIN: 0}
        self._wrapped: dict[Hashable, int] = {}
        self._slots: dict[Hashable, Slots] = {}
        self._waiting: dict[int, Any] = {}  # the options of the choices that are not done
        self._lineage: dict[int, dict[int, tuple[int, Choice]]] = {}
        self._prints: dict[int, int] = {}
        self._ends = self._bytes = self._weighed = 0
        self._has_warned = False
        self.start = []
        for target, weight in weights(rule.start).items():
            node, mark = self._resolved(target, _START, None)
            self.start.append(Entry(node, weight, self.model.effects[mark]))
        self._room = max(most, limits.STATES)
        own = _size(self.states[0], self._room * limits.BYTES_PER_STATE)
        self._longest = self._room * limits.LONGEST_STATE // limits.STATES + 4 * own
        self._fixed = self._slots_of(rule.die) if isinstance(rule.die, Die) else None

    @property
    def done(self) -> int:
        """The number of nodes whose moves are known."""
        return len(self.model.row_starts) - 1

    def finished(self) -> Model:
        """Find every node, and return the model."""
        for _ in progress(
            iter(lambda: self.done < len(self.states), False), "finding states", scale=_CHUNK
        ):
            self.run(_CHUNK)
        model = self.model
        model.weights += [entry.weight for entry in self.start if type(entry.weight) is not int]
        if self._marked:
            model.effect_ids = effect_ids = index_array([0]) * len(model.targets)
            for move, mark in zip(self._marked, self._marks, strict=True):
                effect_ids[move] = mark
        return model

    @property
    def swaps(self) -> bool:
        """Whether a Swap has been met."""
        return any(effect.swaps for effect in self._effects)

    def _growing(self) -> list[Any]:
        """Return the lists, arrays and dicts that `run` adds to."""
        model = self.model
        return [
            *(
                model.row_starts,
                model.targets,
                model.weight_ids,
                model.weights,
                model.kinds,
                model.effects,
            ),
            *(self.states, self.nodes, self.names, self.faces, self._slots),
            *(self._marked, self._marks, self._effects, self._wrapped),
            *(self._waiting, self._lineage, self._prints),
        ]

    def checkpoint(self) -> Checkpoint:
        """Return what `roll_back` needs to come back to this point."""
        lengths = list(map(len, self._growing()))
        counts = self._ends, self._bytes, self._weighed, self._has_warned
        return Checkpoint(self.done, len(self.model.weights), lengths, counts)

    def roll_back(self, checkpoint: Checkpoint) -> None:
        """Forget all that was found since. No choice may have been decided in between."""
        for found, length in zip(self._growing(), checkpoint.lengths, strict=True):
            if isinstance(found, dict):
                while len(found) > length:
                    found.popitem()
            else:
                del found[length:]
        self._ends, self._bytes, self._weighed, self._has_warned = checkpoint.counts

    def run(self, count: int) -> None:
        """Find the moves of so many more nodes, or of all that are left.

        After an exception, `roll_back` before running on.
        """
        model, states, nodes, step = self.model, self.states, self.nodes, self._rule.step
        kinds, targets, add, known = model.kinds, model.targets, model.targets.append, nodes.get
        named, add_codes, close = self.names.get, model.weight_ids.extend, model.row_starts.append
        for node in range(self.done, self.done + count):
            if node == len(states):
                break
            if kinds[node]:
                if kinds[node] != END:
                    self._decide(node)
                close(len(targets))
                continue
            state = states[node]
            faces, weight_ids = self._fixed or self._die_at(state)
            for face in faces:
                try:
                    after = step(state, face)
                except Exception as error:
                    note_move(error, "step", state, face)
                    raise
                try:
                    if (kind := type(after)) not in _WRAPPERS:
                        if (target := known(after)) is None:
                            if kind in _USUAL:
                                target = nodes[after] = len(states)
                                states.append(after)
                                kinds.append(ROLL)
                            else:
                                target = self._moved(after, state, face)
                    elif not (
                        kind is Choice
                        and (target := named(after.at)) is not None
                        and kinds[target] == FIRST + after.player
                        and callable(after.options)
                    ):
                        target = self._moved(after, state, face)
                except TypeError:
                    target = self._moved(after, state, face)  # which names what is unhashable
                add(target)
            add_codes(weight_ids)
            close(len(targets))
            if len(faces) > 1000:
                self._check()
        self._check()

    def _moved(self, target: Target, origin: Any, label: Any) -> int:
        """Return the node of the next move, and note its effect."""
        try:  # a Swap to a known state is common enough for a quick way
            node = self.nodes.get(target.then) if type(target) is Swap else None
        except TypeError:
            node = None
        if node is None or not (mark := self._wrapped.get(0)):
            node, mark = self._resolved(target, origin, label)
        if mark:
            self._marked.append(len(self.model.targets))
            self._marks.append(mark)
        return node

    def _resolved(self, target: Target, origin: Any, label: Any) -> tuple[int, int]:
        mark, effects = 0, self.model.effects
        try:
            while isinstance(target, Gain | Swap):
                key: Any = (
                    (mark, type(target.amount), target.amount) if isinstance(target, Gain) else mark
                )
                if key not in self._wrapped:
                    own = (
                        Effect(amount(target.amount, "a Gain"))
                        if isinstance(target, Gain)
                        else _SWAP
                    )
                    effect = effects[mark].then(own)
                    self._wrapped[key] = self._effects.setdefault(effect, len(effects))
                    if self._wrapped[key] == len(effects):
                        effects.append(effect)
                mark, target = self._wrapped[key], target.then
            if isinstance(target, Choice):
                return self._choice(target, origin, label), mark
            node = self.nodes.get(target)
        except TypeError:
            culprit = target.at if isinstance(target, Choice) else getattr(target, "amount", target)
            check_hashable(culprit, self._source(origin, label))
            raise
        return self._found(target, origin, label) if node is None else node, mark

    def _source(self, origin: Any, label: Any) -> str:
        if origin is _START:
            return "the start is"
        if self.model.kinds[self.done] != ROLL:
            return f"the option {brief(label)} of the choice {brief(origin)} is"
        return f"step({brief(origin)}, {brief(label)}) returned"

    def _found(self, target: Target, origin: Any, label: Any) -> int:
        if (target is None and origin is not _START) or target is Stop:
            raise DiceError(
                f"{self._source(origin, label)} {target and 'the class Stop'}; "
                "it must be the next state, or Stop(outcome) to end the game"
            )
        if isinstance(target, Die) and origin is not _START and not self._has_warned:
            self._has_warned = bool(self._fixed) or any(
                isinstance(f, Stop) for f in itertools.islice(target, 99)
            )
            if self._has_warned:
                warn(
                    f"{self._source(origin, label)} {brief(target)}, which is taken as a state and "
                    "is not rolled; to roll it, go to a state for which die= gives that die"
                )
        self._ends += (is_end := isinstance(target, Stop))
        self.nodes[target] = len(self.states)
        self.states.append(target)
        self.model.kinds.append(END if is_end else ROLL)
        return len(self.states) - 1

    def _choice(self, choice: Choice, origin: Any, label: Any) -> int:
        name, options, lineage = choice.at, choice.options, None
        if name is None:
            name = "start" if origin is _START else (origin, label)
            lineage = {} if origin is _START else self._lineage.get(self.done, {})
            if id(choice) in lineage:  # its own options lead back to it
                return lineage[id(choice)][0]
            limits.NESTING.check(
                len(lineage), "a row of choices without names", "name them with at="
            )
        own = None if callable(options) else _fingerprint(options)
        if (node := self.names.get(name)) is None:
            node = self.names[name] = len(self.states)
            self.states.append(name)
            self.model.kinds.append(FIRST + choice.player)
            self._waiting[node] = options
            if lineage is not None:
                self._lineage[node] = lineage | {id(choice): (node, choice)}
        if self.model.kinds[node] != FIRST + choice.player or (
            own is not None and self._prints.setdefault(node, own) != own
        ):
            raise DiceError(
                f"the choice {brief(name)} comes with two different sets of options or players; "
                "give each decision its own name with at="
            )
        return node

    def _decide(self, node: int) -> None:
        name, options = self.states[node], self._waiting[node]
        if callable(options):
            try:
                options = options(name)
            except Exception as error:
                error.add_note(f"while listing the options of the choice {brief(name)}")
                raise
        if type(options) is not dict and not isinstance(options, Mapping):
            raise DiceError(
                f"the options of {brief(name)} must map labels to targets, got {brief(options)}"
            )
        if not options:
            raise DiceError(f"the choice {brief(name)} is empty; it needs at least one option")
        options, known, add = self._choose(name, options), self.nodes.get, self.model.targets.append
        for label, target in options.items():
            try:
                found = known(target) if type(target) in _USUAL else None
            except TypeError:
                found = None
            add(self._moved(target, name, label) if found is None else found)
        key = *options, *map(type, options)
        slots = self._slots.get(key) or self._remembered(
            key, self._added(dict.fromkeys(options, 1))
        )
        self.model.weight_ids.extend(slots[1])
        del self._waiting[node]
        self._lineage.pop(node, None)

    def _die_at(self, state: State) -> Slots:
        try:
            die = self._rule.die(state)  # type: ignore[operator]
            if not isinstance(die, Die | dict | int | str):
                die = Die(die)
            table = (
                weights(die)
                if isinstance(die, Die)
                else die
                if isinstance(die, dict)
                else {die: None}
            )
            parts = *table, *table.values()
            key = Die, *parts, *map(type, parts)  # so that True is not taken for 1
            try:
                slots = self._slots.get(key)
            except TypeError:  # a weight is unhashable, which Die will name
                return self._slots_of(Die(die))
            return slots or self._remembered(key, self._slots_of(Die(die)))
        except Exception as error:
            error.add_note(f"while choosing the die for the state {brief(state)}")
            raise

    def _remembered(self, key: Hashable, slots: Slots) -> Slots:
        if len(self._slots) < _REMEMBERED:
            self._slots[key] = slots
        return slots

    def _slots_of(self, die: Die) -> Slots:
        return self._added(weights(die))

    def _added(self, table: Mapping[Face, Exact]) -> Slots:
        first = len(self.faces)
        self.faces += table
        self.model.weights += table.values()
        return self.faces[first:], index_array(range(first, len(self.faces)))

    def _check(self) -> None:
        states, room = self.states, self._room
        own = _size(states[-1], self._longest)
        self._bytes += own * (len(states) - self._weighed)
        self._weighed = len(states)
        moves, faces = len(self.model.targets), len(self._fixed[0]) if self._fixed else 1
        count = len(self.nodes) - self._ends
        for size, most, excess in (
            (own, self._longest, "states that grow past the limit of {:,} bytes"),
            (
                self._bytes,
                room * limits.BYTES_PER_STATE,
                "states that fill more than the limit of {:,} bytes",
            ),
            (count, self._most, "more states than the limit of {:,}"),
            (
                max(moves, count * faces),
                room * limits.MOVES_PER_STATE,
                "more moves than the limit of {:,}",
            ),
            (
                self._ends + len(self.names),
                4 * room,
                "more choices and outcomes than the limit of {:,}",
            ),
        ):
            if size > most:
                shown = ", ".join(
                    brief(x) for x in states[:3] + states[3:][-2:] if not isinstance(x, Stop)
                )
                raise LimitError(
                    f"the game has {excess.format(most)}, such as {shown}", self._advice, most
                )


def offspring_of(offspring: Callable[[Any], Any], kinds: Iterable[Hashable]) -> dict[Hashable, Die]:
    """Return the die over tuples of children, for each kind that these kinds lead to."""
    dice: dict[Hashable, Die] = {}
    for kind in (queue := list(kinds)):
        check_hashable(kind, "a kind is")
        if kind not in dice:
            limits.KINDS.check(len(dice) + 1, "the population")
            try:
                dice[kind] = Die(offspring(kind))
            except Exception as error:
                error.add_note(f"while choosing the offspring of the kind {brief(kind)}")
                raise
            for children in weights(dice[kind]):
                if not isinstance(children, tuple):
                    raise DiceError(
                        f"the offspring of {brief(kind)} must be tuples of kinds, such as () and "
                        f"('a', 'b'); one is {brief(children)}"
                    )
                queue += [child for child in dict.fromkeys(children) if child not in dice]
    return dice


def _fingerprint(target: Any, depth: int = 0) -> int:
    """Return a number that equal options share.

    What lies deep or behind a name is not looked at.
    """
    if depth > 8:
        return 0
    if isinstance(target, Choice):
        return (
            hash(target.at)
            if target.at is not None or callable(target.options)
            else _fingerprint(target.options, depth + 4)
        )
    if isinstance(target, Gain | Swap):
        return hash(
            (_fingerprint(getattr(target, "amount", None), 1), _fingerprint(target.then, depth + 1))
        )
    if isinstance(target, Mapping) and not isinstance(target, Die):
        return sum(hash((label, _fingerprint(value, depth + 1))) for label, value in target.items())
    try:
        return hash(
            (target, target == -1, getattr(target, "outcome", None) == -1)
        )  # -1 hashes as -2
    except (TypeError, ValueError):
        return 0  # it is named when the move is made


def _size(state: State, most: int) -> int:
    """Estimate the bytes of a state, until they pass `most`.

    A long number counts a byte for each bit, since powers of 2 collide in a dict.
    """
    size, parts = 0, [state]
    while parts and size <= most:
        part = parts.pop()
        if isinstance(part, int | abstract.Rational):
            bits = int(part.numerator).bit_length() + int(part.denominator).bit_length()
            size += bits * (bits > 64)
        elif not isinstance(part, str) or len(part) > 16:  # short names are shared
            size += sys.getsizeof(part)
            parts += part if isinstance(part, tuple | frozenset) else ()
    return size
