"""The dice snake."""

from exactdice.snake.snake import Snake, dice_of, read_row

__all__ = ["Snake", "dice_of", "read_row"]
