"""exactdice cards"""

from typing import Any

from exactdice.arith.inputs import whole
from exactdice.cards import card_trick, deck_of
from exactdice.cli import arguments
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.report import Cell, Report, Value, answers
from exactdice.die import read_pairs
from exactdice.errors import DiceError
from exactdice.snake import Snake


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "cards",
        "Kruskal's card trick with a real shuffled deck",
        _run,
        "cards --court 5",
        "cards --deck 1:4,2:4,3:4 --start 1..3",
    )
    parser.add_argument("--court", help="what a jack, queen or king counts (default: 5)")
    parser.add_argument("--deck", help="values and their copies, in place of the 52 cards")
    arguments.add_starts(parser, "1..10")
    arguments.add_weights(parser)


def _run(options: Options) -> None:
    if options.court is not None and options.deck is not None:
        raise DiceError("--deck replaces the 52 cards, so it takes no --court")
    listed: Any = None if options.deck is None else read_pairs(options.deck)
    deck = deck_of(whole(5 if options.court is None else options.court, "--court", 1), listed)
    size = sum(deck.values())
    places = "1..10" if options.start is None else options.start
    start, magician = arguments.read_starts(options, places, options.magician)
    real = card_trick(deck=deck, start=start, magician=magician)
    # Any jump of the deck's length or more leaves it.
    cards = [min(value, size) for value, copies in deck.items() for _ in range(copies)]
    independent = Snake(cards, start=start, magician=magician).cdf(size)
    rows: list[list[Cell]] = [
        ["with the real deck", Value(real)],
        ["with independent cards", Value(independent)],
    ]
    title = f"The chance that both walkers visit a common card among {size}"
    show(Report(title, [answers(rows)]), options)
