"""Rolls until a face repeats: the birthday problem.

| Module | Its job |
|---|---|
| `first_repeat` | The public names |
| `birthday`, `ramanujan` | The second time, on a fair die: a falling product, and Ramanujan's Q |
| `multiple` | The k-th time, on any die: a product of exponential generating functions |
| `tally` | The k-th time by a Markov chain on the counts, for weights with symbols |
| `added` | The wait without its first roll |
"""

from exactdice.repeats.added import added
from exactdice.repeats.first_repeat import FirstRepeat, fewest_sides, repeat_law
from exactdice.repeats.multiple import RepeatLaw
from exactdice.repeats.tally import Tally, count_any, next_count, repeat_rule

__all__ = [
    "FirstRepeat",
    "RepeatLaw",
    "Tally",
    "added",
    "count_any",
    "fewest_sides",
    "next_count",
    "repeat_law",
    "repeat_rule",
]
