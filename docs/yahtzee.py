"""Solitaire Yahtzee, with the upper bonus, bonus Yahtzees and jokers.

A state is the open boxes, the points of the upper section up to 63, and whether the Yahtzee box
holds 50. `python yahtzee.py` solves the whole game in about two minutes, and gives advice.
"""

from exactdice import BestPlay, Gain, Real, Stop, Turn

UPPER = {"ones": 1, "twos": 2, "threes": 3, "fours": 4, "fives": 5, "sixes": 6}
UPPER_BOX = {face: box for box, face in UPPER.items()}
FIXED = {"full house": 25, "small straight": 30, "large straight": 40}
LOWER = ["three of a kind", "four of a kind", *FIXED, "yahtzee", "chance"]


def score(box, hand):
    """Return what a hand scores in a box, without a joker."""
    if box in UPPER:
        return UPPER[box] * hand.count(UPPER[box])
    counts = sorted(hand.count(face) for face in set(hand))
    runs = [set(range(low, low + 4)) for low in (1, 2, 3)]
    fits = {
        "three of a kind": counts[-1] >= 3,
        "four of a kind": counts[-1] >= 4,
        "full house": counts == [2, 3],
        "small straight": any(run <= set(hand) for run in runs),
        "large straight": hand in [(1, 2, 3, 4, 5), (2, 3, 4, 5, 6)],
        "yahtzee": counts == [5],
        "chance": True,
    }
    if not fits[box]:
        return 0
    if box == "yahtzee":
        return 50
    return FIXED.get(box, sum(hand))


def read(box, hand):
    """Return all that matters of a hand: its score, and its face if it is a Yahtzee."""
    if len(set(hand)) == 1:
        return score(box, hand), hand[0]
    return score(box, hand), None


def step(state, face):
    """Fill a box."""
    boxes, upper, has_fifty = state
    box, (points, yahtzee_face) = face
    bonus = 0
    if yahtzee_face is not None and "yahtzee" not in boxes:
        if has_fifty:
            bonus = 100
        if box in FIXED and UPPER_BOX[yahtzee_face] not in boxes:  # a joker
            points = FIXED[box]
    if box in UPPER:
        if upper < 63 <= upper + points:
            bonus += 35
        upper = min(63, upper + points)
    elif box == "yahtzee":
        has_fifty = points == 50
    left = boxes - {box}
    if not left:
        return Gain(points + bonus, Stop())
    return Gain(points + bonus, (left, upper, has_fifty))


def open_boxes(state):
    """Return the boxes that may be filled."""
    return state[0]


def best_play(boxes=(*UPPER, *LOWER), upper=0, has_fifty=False):
    """Return the rest of a game in which these boxes are open."""
    start = frozenset(boxes), upper, has_fifty
    return BestPlay(step, start, Turn(5, 6, rolls=3, options=open_boxes, read=read))


def show_advice():
    """Print the value of the whole game, and the best play of one hand in its first turn."""
    game = best_play()
    print("value:", Real(game.value).decimal(30))
    start = frozenset([*UPPER, *LOWER]), 0, False
    for rolls_left in (2, 1, 0):
        values = game.values((start, rolls_left, (2, 3, 3, 4, 6)))
        print(f"2 3 3 4 6, rolls left: {rolls_left}")
        for label in sorted(values, key=values.get, reverse=True)[:3]:
            print(f"    {Real(values[label]).decimal(4)}  {label}")


if __name__ == "__main__":
    show_advice()
elif __name__ == "__game__":  # under `exactdice game yahtzee.py`
    game = best_play()
