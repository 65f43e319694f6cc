"""Dice notation, from text to a distribution.

| Module | Its job |
|---|---|
| `tokens` | The words of the text, without what chat wraps around them |
| `syntax` | The tree of a roll |
| `parser`, `dice_parser` | From the words to the tree: arithmetic, and dice with modifiers |
| `unsupported` | The names of what other rollers have and we lack |
| `evaluation`, `modifiers` | From the tree to the chances |
| `playing` | From the tree to one real roll |

All of the text is read before any chance is worked out, so a mistake is found at once.
"""

from exactdice.die.notation.evaluation import evaluate
from exactdice.die.notation.playing import mean_rolls, played
from exactdice.die.notation.syntax import Node
from exactdice.die.notation.tokens import starts_with_command

__all__ = ["Node", "evaluate", "mean_rolls", "played", "starts_with_command"]
