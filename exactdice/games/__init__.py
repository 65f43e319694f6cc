"""From a user's rule to a model, and from its numbers back to the user's states.

Read `rule`, `explore`, `state_space` and `game`, in that order.

| Module | Its job |
|---|---|
| `rule` | What a user writes: a step, and the Stops, Choices, Gains and Swaps that it returns |
| `explore`, `sides`, `growth` | The states that a rule reaches, their dice, and their limits |
| `fingerprint` | The check that one name stands for one choice |
| `matrices`, `matrix_rows`, `transition_rows` | The same from a transition matrix |
| `state_space` | A Markov chain with the user's names |
| `strategy` | The chain that is left when every choice is made |
| `questions`, `end_states`, `lazy_mapping` | A chain's answers, by those names |
| `state_formulas` | The chances after n rolls, for a symbol n |
| `process` | The base of all that has outcomes and a duration |
| `stakes`, `decision_arrays` | What best play is played for; a Markov decision process in arrays |
| `decision_space` | A model with choices, with the user's names |
| `adviser`, `zero_sum` | What `BestPlay` asks of a solver; the answers for one player or two |
| `turn`, `turn_menus`, `explore_turns` | A turn of roll and keep, as stated and as explored |
| `turn_space`, `turn_adviser` | The names of the positions in a turn, and the advice for them |
| `players` | The answers for players who each have a payoff of their own |
| `thresholds`, `policy_table` | A policy as runs along one coordinate; those as text |
| `game`, `ready`, `best_play` | The public classes of finite games |
| `frontier`, `endless` | Games with infinitely many states, by truncation |
"""

from exactdice.games.best_play import BestPlay
from exactdice.games.endless import EndlessGame
from exactdice.games.game import Game, state_space_of
from exactdice.games.process import (
    CertifiedProcess,
    Condition,
    LawProcess,
    Process,
    conditioned_name,
)
from exactdice.games.ready import Call, Formulas, ReadyGame, ReadyLaw, law_by_states
from exactdice.games.rule import (
    Choice,
    Gain,
    Rule,
    State,
    StateKind,
    Stop,
    Swap,
    check_hashable,
    checked_rule,
)
from exactdice.games.state_space import StateSpace
from exactdice.games.turn import Turn

__all__ = [
    "BestPlay",
    "Call",
    "CertifiedProcess",
    "Choice",
    "Condition",
    "EndlessGame",
    "Formulas",
    "Gain",
    "Game",
    "LawProcess",
    "Process",
    "ReadyGame",
    "ReadyLaw",
    "Rule",
    "State",
    "StateKind",
    "StateSpace",
    "Stop",
    "Swap",
    "Turn",
    "check_hashable",
    "checked_rule",
    "conditioned_name",
    "law_by_states",
    "state_space_of",
]
