"""The dice snake."""

from exactdice.snake.snake import Snake

__all__ = ["Snake"]
