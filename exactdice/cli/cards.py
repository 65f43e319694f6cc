"""`exactdice cards`: Kruskal's count with a real deck, beside independent cards."""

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
    parser.set_defaults(start="1..10")
    arguments.add_weights(parser)


def _run(options: Options) -> None:
    if options.court is not None and options.deck is not None:
        raise DiceError("--deck replaces the 52 cards, so it takes no --court")
    listed: Any = None  # its copies are text, which deck_of checks
    if options.deck is not None:
        listed = read_pairs(options.deck)
    court = 5
    if options.court is not None:
        court = whole(options.court, "--court", 1)
    deck = deck_of(court, listed)
    size = sum(deck.values())
    _, [start, magician] = arguments.read_starts(options, options.start, options.magician)
    real = card_trick(deck=deck, start=start, magician=magician)
    cards = []
    for value, copies in deck.items():
        cards += [min(value, size)] * copies  # any jump of the deck's length or more leaves it
    independent = Snake(cards, start=start, magician=magician).cdf(size)
    rows: list[list[Cell]] = [
        ["with the real deck", Value(real, is_chance=True)],
        ["with independent cards", Value(independent, is_chance=True)],
    ]
    title = f"The chance that both walkers visit a common card among {size}"
    show(Report(title, [answers(rows)]), options)
