"""Open the pickles of version 1, which name the classes and attributes of release 0.1.0.

Old modules become stand-ins that hold the old names. Names that kept their place need nothing,
unless their attributes changed.
"""

import sys
import types
from collections.abc import Callable
from functools import partial
from typing import Any

from exactdice import until
from exactdice.chains import Chain, ChainLaw, Entry, model_of_rows
from exactdice.die import Die
from exactdice.die.weight_table import Uniform, total_of
from exactdice.games import Game
from exactdice.games.game import explored
from exactdice.games.lazy_mapping import UnknownKey
from exactdice.reals import Real
from exactdice.schemes.laws import TreeLaw
from exactdice.schemes.rejection import Rejection
from exactdice.schemes.scheme import Scheme
from exactdice.schemes.tree import IrrationalTree
from exactdice.storing import UPGRADES, named, stored_as
from exactdice.until import coupon_collector, face_count, running_total, runs
from exactdice.until.patterns import watching
from exactdice.waiting import ball_tail_sum, dominant_root, tail_sum


class _Record(types.SimpleNamespace):
    """Takes any attributes."""

    step = die = None  # the methods of a lumped run


def _stand_in(name: str, **names: Any) -> None:
    module = sys.modules[f"exactdice.{name}"] = types.ModuleType(f"exactdice.{name}")
    vars(module).update(names)


def _chain_law(law: ChainLaw, old: dict[str, Any]) -> None:
    chain = old["chain"]
    model = model_of_rows(row.items() for row in chain.weights)
    start = [Entry(node, weight) for node, weight in enumerate(chain.start)]
    ChainLaw.__init__(law, Chain(model, start, frozenset(old["_kept"]) if old["_kept"] else None))


def _game(game: Game, old: dict[str, Any]) -> None:
    """Version 1 kept a game's rule, and not its states."""
    game._whole = explored(old["_rule"], old["_most"], "raise max_states", None)
    game._name, game._kept = old["_name"], old.get("_kept")


class _Ready(Game):
    """A ready rule, which is made anew from the arguments of its step."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        (step, start, die), name = old["_rule"], old["_name"]
        if isinstance(step, partial):
            [first] = start
            game = _RULES[step.func](die, getattr(first, "outcome", first), *step.args)
        elif hasattr(
            step, "_stops"
        ):  # of two patterns that end together, only a longer one is kept
            found = {stop.outcome for stop in step._stops.values()}
            game = watching(sorted(found, key=len, reverse=True), die, name)
        else:
            return  # the lumped game inside a run, which is no longer needed
        self.__class__ = Game  # type: ignore[assignment]
        vars(self).update(vars(game._keeping(old.get("_kept"), name)))


_RULES: dict[Callable[..., Any], Callable[..., Any]] = {
    runs.step: lambda die, _, length: until.run(length, die),
    face_count.count_face: lambda die, _, times, face: until.count(times, die, face),
    face_count.count_any: lambda die, _, times: until.count(times, die),
    coupon_collector.step: lambda die, _, needed, times: until.collect(die, times),
    running_total.add_to_total: lambda die, _, target: until.total(target, die),
    running_total.add_to_purse: lambda die, start, goal: until.ruin(start, goal, die),
}


def _die(die: Die, old: dict[str, Any]) -> None:
    die._weights, die._total = old["_weights"], total_of(old["_weights"])


def _scheme(scheme: Scheme, old: dict[str, Any]) -> None:
    sizes, rule = old.pop("_sizes"), old["_rule"]
    if isinstance(rule, Rejection):
        rule.sizes = sizes
    elif isinstance(rule, IrrationalTree):
        chance: Real = vars(rule).pop("_chance")
        IrrationalTree.__init__(rule, [chance, 1 - chance], rule.base)
    vars(scheme).update(old)


class _SumOverRoots:
    def __new__(cls, *arguments: Any) -> Any:
        return named("sum over roots")(*arguments)


def install() -> None:
    """Put the old names in place."""
    UPGRADES.update({ChainLaw: _chain_law, Game: _game, Die: _die, Scheme: _scheme})
    _stand_in("die.weights", Uniform=Uniform)
    _stand_in("die.weighing", Uniform=Uniform)
    _stand_in("games.table", UnknownKey=UnknownKey)
    _stand_in("games.chain", Chain=_Record)
    _stand_in("games.collecting", CollectLaw=coupon_collector.CollectLaw)
    _stand_in("games.duration", ChainLaw=ChainLaw)
    _stand_in("games.patterns", Watcher=_Record)
    _stand_in("games.repeating", RepeatLaw=face_count.RepeatLaw)
    _stand_in("games.runs", LumpedRun=_Record)
    _stand_in("games.shortcuts", Stock=_Ready, Shortcut=_Ready)
    _stand_in(
        "games.steps",
        run=runs.step,
        count_face=face_count.count_face,
        count_any=face_count.count_any,
        collect=coupon_collector.step,
        total=running_total.add_to_total,
        ruin=running_total.add_to_purse,
    )
    _stand_in(
        "games.until",
        _share=_Record,
        _spread=_Record,
        **{x: getattr(until, x) for x in until.__all__},
    )
    _stand_in(
        "snake.tail", _root=dominant_root.smallest_root, _constant=dominant_root.dominant_constant
    )
    _stand_in("snake.closed_form", SumOverRoots=_SumOverRoots)
    for law in (face_count.RepeatLaw, TreeLaw):  # a Real names the methods that enclose it
        law._tail_sum, law._ball_tail_sum = tail_sum, ball_tail_sum  # type: ignore[union-attr]
    for old in (ChainLaw, coupon_collector.CollectLaw, face_count.RepeatLaw):
        stored_as(f"sf of a {old.__name__}")(old.sf)
