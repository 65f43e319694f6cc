"""The games with choices, each as the arguments of a BestPlay."""

import itertools
from fractions import Fraction

from exactdice import Choice, Gain, Stop, Swap


def pig(goal=100, faces=(1, 2, 3, 4, 5, 6), bust=1):
    """Roll on or hold; the face `bust` loses the turn's points. The first player's chance."""

    def options(at):
        me, you, turn = at
        return {"roll": at, "hold": Swap((you, me + turn, 0))}

    def step(state, face):
        me, you, turn = state
        if face == bust:
            return Swap((you, me, 0))
        return Stop(1) if me + turn + face >= goal else Choice(options, at=(me, you, turn + face))

    return {"step": step, "start": (0, 0, 0), "die": list(faces)}


def solitaire_pig(goal):
    """The fewest turns to the goal."""

    def options(at):
        return {"roll": at, "hold": Gain(1, (sum(at), 0))}

    def step(state, face):
        banked, turn = state
        if face == 1:
            return Gain(1, (banked, 0))
        return (
            Stop(1) if banked + turn + face >= goal else Choice(options, at=(banked, turn + face))
        )

    return {"step": step, "start": (0, 0), "minimize": True}


def euler_232(goal=100):
    """The first player tosses for 1 point, and the second for 2**(T-1) with T coins."""

    def options(at):
        return {t: (*at, t) for t in range(1, (goal - 1).bit_length() + 2)}

    def step(state, is_heads):
        first, second, coins = state
        if coins:
            second += is_heads * 2 ** (coins - 1)
            return Stop(1) if second >= goal else (first, second, 0)
        return (
            Stop(0) if first + is_heads >= goal else Choice(options, at=(first + is_heads, second))
        )

    def die(state):
        return {True: 1, False: 2 ** max(1, state[2]) - 1}

    return {"step": step, "start": (0, 0, 0), "die": die}


def euler_640(sides):
    """Turn over card x, y or x + y, until all are face down. The fewest rolls."""
    done = 2 ** (2 * sides) - 1

    def options(at):
        down, x, y = at
        turned = {card: down ^ 1 << card - 1 for card in (x, y, x + y)}
        return {card: Stop() if after == done else after for card, after in turned.items()}

    def step(down, pair):
        return Choice(options, at=(down, *pair))

    pairs = list(itertools.combinations_with_replacement(range(1, sides + 1), 2))
    die = {(x, y): 1 + (x != y) for x, y in pairs}
    return {"step": step, "start": 0, "die": die, "minimize": True, "per_roll": 1}


def red_or_black(cards):
    """Win 1 for each red card and lose 1 for each black one; stop when you like."""

    def options(at):
        return {"stop": Stop(), "draw": at} if any(at) else {"stop": Stop()}

    def step(left, is_red):
        return Gain(
            1 if is_red else -1, Choice(options, at=(left[0] - is_red, left[1] - (not is_red)))
        )

    start = Choice(options, at=(cards // 2, cards // 2))
    return {"step": step, "start": start, "die": lambda left: {True: left[0], False: left[1]}}


def shut_the_box(tiles=9):
    """Shut any open tiles that add up to 2d6. The chance to shut them all."""

    def step(open_, total):
        sets = (c for k in range(1, 5) for c in itertools.combinations(open_, k) if sum(c) == total)
        options = {c: tuple(t for t in open_ if t not in c) or Stop(1) for c in sets}
        return Choice(options) if options else Stop(0)

    return {"step": step, "start": tuple(range(1, tiles + 1)), "die": "2d6"}


def random_process(size, actions=4, targets=5):
    """Return a sparse matrix of computed floats for each action, and R[from][action]."""
    import numpy
    from scipy.sparse import csr_array

    rng = numpy.random.default_rng(1)
    matrices = []
    for _ in range(actions):
        columns = [rng.choice(size, targets, replace=False) for _ in range(size)]
        chances = rng.random((size, targets))
        chances /= chances.sum(axis=1, keepdims=True)
        starts = numpy.arange(size + 1) * targets
        matrices.append(csr_array((chances.ravel(), numpy.ravel(columns), starts), (size, size)))
    return matrices, rng.random((size, actions))


def shared_coin(players, goal=10):
    """Each player tosses, pushes a counter and reads it, until it is far. A scheduler picks who.

    The fewest moves until all have seen it far from 0.
    """

    def arrive(counter, phases):
        if set(phases) == {"done"}:
            return Stop(0)
        return Choice(options, at=(counter, phases))

    def options(at):
        counter, phases = at
        return {k: Gain(1, (counter, phases, k)) for k in range(players) if phases[k] != "done"}

    def step(state, face):
        counter, phases, player = state
        phase = phases[player]
        if phase == "toss":
            later = face
        elif phase == "read" and abs(counter) >= goal:
            later = "done"
        elif phase == "read":
            later = "toss"
        else:
            counter += phase
            later = "read"
        return arrive(counter, (*phases[:player], later, *phases[player + 1 :]))

    def die(state):
        _, phases, player = state
        if phases[player] == "toss":
            return {1: Fraction(1, 2), -1: Fraction(1, 2)}
        return {0: 1}

    return {"step": step, "start": arrive(0, ("toss",) * players), "die": die, "minimize": True}


def won_by(winner, players):
    return Stop(tuple(int(player == winner) for player in range(players)))


def chefs(count):
    """Project Euler 481: the skills go as the Fibonacci numbers."""
    fibonacci = [1, 2]
    while len(fibonacci) < count:
        fibonacci.append(fibonacci[-2] + fibonacci[-1])

    def step(order, succeeds):
        me, *rivals = order
        if not succeeds:
            return (*rivals, me)
        if len(rivals) == 1:
            return won_by(me, count)
        options = {out: (*(rival for rival in rivals if rival != out), me) for out in rivals}
        return Choice(options, player=me, at=order)

    def die(order):
        skill = fibonacci[order[0]]
        return {True: skill, False: fibonacci[-1] - skill}

    return {"step": step, "start": tuple(range(count)), "die": die, "players": count}


def pig_for_three(goal):
    def step(state, face):
        who, scores, turn = state
        if face == 1:
            return (who + 1) % 3, scores, 0
        turn += face
        if scores[who] + turn >= goal:
            return won_by(who, 3)
        banked = tuple(score + turn * (player == who) for player, score in enumerate(scores))
        options = {"roll": (who, scores, turn), "hold": ((who + 1) % 3, banked, 0)}
        return Choice(options, player=who, at=(who, scores, turn))

    return {"step": step, "start": (0, (0, 0, 0), 0), "players": 3}
