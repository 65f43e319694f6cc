"""The three ways in which a question can go unanswered."""


class DiceError(ValueError):
    """The input is bad; the message names the cause."""


class LimitError(DiceError):
    """The work is too large; the message names the limit and the way round it."""


class UndecidedError(DiceError):
    """The answer cannot be certified. `prefix` holds the digits that are certain."""

    def __init__(self, message: str, prefix: str = "") -> None:
        super().__init__(message)
        self.prefix = prefix
