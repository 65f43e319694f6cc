"""Open the pickles that name classes and attributes: all of version 1, and a few of version 2.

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
from exactdice.games import CertifiedProcess, Game, ReadyGame, State
from exactdice.games.lazy_mapping import UnknownKey
from exactdice.games.strategy import explored
from exactdice.reals import Real
from exactdice.repeats import RepeatLaw, count_any
from exactdice.schemes.laws import TreeLaw
from exactdice.schemes.rejection import Rejection
from exactdice.schemes.scheme import Scheme
from exactdice.schemes.tree import IrrationalTree
from exactdice.storing import UPGRADES, named, stored_as
from exactdice.until import coupon_collector, face_count, races, running_total, runs
from exactdice.until.patterns import pattern_game
from exactdice.waiting import ball_tail_sum, dominant_root, tail_sum


class _Record(types.SimpleNamespace):
    """Takes any attributes."""

    step = die = None  # the methods of a lumped run


def _stand_in(name: str, **names: Any) -> None:
    module = types.ModuleType(f"exactdice.{name}")
    vars(module).update(names)
    sys.modules[module.__name__] = module


def _chain_law(old: dict[str, Any]) -> dict[str, Any]:
    chain = old["chain"]
    model = model_of_rows(row.items() for row in chain.weights)
    start = [Entry(node, weight) for node, weight in enumerate(chain.start)]
    condition = None
    if old["_kept"]:
        condition = frozenset(old["_kept"])
    return vars(ChainLaw(Chain(model, start, condition)))


def _game(old: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept a game's rule, and not its states."""
    if "_whole" in old or "_most" not in old:
        return old
    whole = explored(old.pop("_rule"), old.pop("_most"), "raise max_states", None)
    return {**old, "_whole": whole}


class _Ready(ReadyGame):
    """A ready rule, which is made anew from the arguments of its step."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        step, start, die = old["_rule"]
        name = old["_name"]
        if isinstance(step, partial):
            [first] = start
            game = _RULES[step.func](die, getattr(first, "outcome", first), *step.args)
        elif hasattr(step, "_stops"):
            # Of two patterns that end together, only a longer one was kept.
            patterns = {stop.outcome for stop in step._stops.values()}
            game = pattern_game(sorted(patterns, key=len, reverse=True), die, name)
        else:
            return  # the lumped game inside a run, which the run makes for itself
        self.__class__ = ReadyGame  # type: ignore[assignment]
        vars(self).update(vars(game._keeping(old.get("_kept"), name)))


# Each takes the die, the start, and the arguments of the step.
_RULES: dict[Callable[..., State], Callable[..., Any]] = {
    runs.step: lambda die, _, length: until.run(length, die),
    face_count.count_face: lambda die, _, times, face: until.count(times, die, face),
    count_any: lambda die, _, times: until.count(times, die),
    coupon_collector.step: lambda die, _, needed, times: until.collect(die, times),
    running_total.add_to_total: lambda die, _, target: until.total(target, die),
    running_total.add_to_purse: lambda die, start, goal: until.ruin(start, goal, die),
}


class _CertifiedRace(CertifiedProcess):
    """Version 2 kept the law of the race, and not its name."""

    def __setstate__(self, old: dict[str, Any]) -> None:
        self._process = races.Race(old["_law"], "a race")


def _die(old: dict[str, Any]) -> dict[str, Any]:
    old.pop("_running", None)  # the running totals that version 2 kept
    return {**old, "_total": total_of(old["_weights"])}


def _scheme(old: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept the sizes of the runs beside the rule, and one irrational chance in it."""
    if "_sizes" not in old:
        return old
    sizes = old.pop("_sizes")
    rule = old["_rule"]
    if isinstance(rule, Rejection):
        rule.sizes = sizes
    elif isinstance(rule, IrrationalTree):
        chance: Real = vars(rule).pop("_chance")
        IrrationalTree.__init__(rule, [chance, 1 - chance], rule.base)
    return old


class _SumOverRoots:
    def __new__(cls, *arguments: Any) -> Any:
        return named("sum over roots")(*arguments)


def install() -> None:
    """Put the old names in place."""
    UPGRADES.update({ChainLaw: _chain_law, Game: _game, Die: _die, Scheme: _scheme})
    vars(races)["CertifiedRace"] = _CertifiedRace
    _stand_in("die.weights", Uniform=Uniform)
    _stand_in("die.weighing", Uniform=Uniform)
    _stand_in("games.table", UnknownKey=UnknownKey)
    _stand_in("games.chain", Chain=_Record)
    _stand_in("games.collecting", CollectLaw=coupon_collector.CollectLaw)
    _stand_in("games.duration", ChainLaw=ChainLaw)
    _stand_in("games.patterns", Watcher=_Record)
    _stand_in("games.repeating", RepeatLaw=RepeatLaw)
    _stand_in("games.runs", LumpedRun=_Record)
    _stand_in("games.shortcuts", Stock=_Ready, Shortcut=_Ready)
    _stand_in(
        "games.steps",
        run=runs.step,
        count_face=face_count.count_face,
        count_any=count_any,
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
    for law in (RepeatLaw, TreeLaw):  # a Real names the methods that enclose it
        law._tail_sum = tail_sum  # type: ignore[union-attr]
        law._ball_tail_sum = ball_tail_sum  # type: ignore[union-attr]
    for old in (ChainLaw, coupon_collector.CollectLaw, RepeatLaw):
        stored_as(f"sf of a {old.__name__}")(old.sf)
