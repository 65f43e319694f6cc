"""Workloads like those of model checkers: many alike states, forced moves, and dice of Fractions.

Each chain is a start and a function from a state to the chances of the next ones. It ends at WON.
A state that has lost stays where it is, as in a model checker.
"""

from fractions import Fraction

from exactdice import Game, Stop

WON = "won"
ONE = Fraction(1)
HALF = Fraction(1, 2)


def _changed(values, place, value):
    return (*values[:place], value, *values[place + 1 :])


def rumour(members, rumours=5):
    """Rumours go round from member 0. A spy who hears one notes from whom. Is it twice from 0?"""
    anyone = Fraction(1, members)
    fates = Fraction(18, 25), Fraction(9, 50), Fraction(1, 10)

    def chances(state):
        phase, left, holder, notes = state
        if phase == "start" and notes[0] == 2:
            return {WON: ONE}
        if phase == "start" and left == 0:
            return {state: ONE}
        if phase == "start":
            return {("hold", left, 0, notes): ONE}
        if phase == "hold":
            ways = [(fate, left, holder, notes) for fate in ("tell", "drop", "heard")]
            return dict(zip(ways, fates, strict=True))
        if phase == "tell":
            return {("hold", left, other, notes): anyone for other in range(members)}
        if phase == "heard":
            notes = _changed(notes, holder, notes[holder] + 1)
        return {("start", left - 1, 0, notes): ONE}

    return ("start", rumours, 0, (0,) * members), chances


def inspection(coins, passes=6):
    """Toss the coins, and then look at them one by one, several times. Are most of them heads?"""

    def chances(state):
        tossed, looks = state
        if len(tossed) < coins:
            return {((*tossed, side), 0): HALF for side in (0, 1)}
        if looks < passes * coins:
            return {(tossed, looks + 1): ONE}
        if 2 * sum(tossed) > coins:
            return {WON: ONE}
        return {state: ONE}

    return ((), 0), chances


def transfer(parts, tries=6):
    """Send each part until it is confirmed, over lines that lose messages. Does one run out?"""
    sent = Fraction(49, 50), Fraction(1, 50)
    confirmed = Fraction(99, 100), Fraction(1, 100)

    def chances(state):
        part, failures, phase = state
        if part == parts:
            return {state: ONE}
        if failures == tries:
            return {WON: ONE}
        again = part, failures, "wait"
        if phase == "send":
            return dict(zip([(part, failures, "read"), again], sent, strict=True))
        if phase == "confirm":
            return dict(zip([(part, failures, "next"), again], confirmed, strict=True))
        later = {
            "read": (part, failures, "confirm"),
            "wait": (part, failures + 1, "send"),
            "next": (part + 1, 0, "send"),
        }
        return {later[phase]: ONE}

    return (0, 0, "send"), chances


def copying(balls, generations=8):
    """Draw each ball of an urn, and put a copy into the next, with errors. Do few end up red?"""
    copies = Fraction(49, 50), Fraction(1, 50)

    def chances(state):
        generation, left, red, new_red, drawn = state
        if drawn is not None:
            ways = [(generation, left, red, new_red + copy, None) for copy in (drawn, 1 - drawn)]
            return dict(zip(ways, copies, strict=True))
        if left:
            is_red = Fraction(red, left)
            ways = {1: is_red, 0: 1 - is_red}
            return {(generation, left - 1, red - k, new_red, k): p for k, p in ways.items() if p}
        if generation < generations:
            return {(generation + 1, balls, new_red, 0, None): ONE}
        if 4 * new_red < balls:
            return {WON: ONE}
        return {state: ONE}

    return (1, balls, balls // 3, 0, None), chances


def table(name, size):
    """Return the chances from each state, by the states' numbers. WON is 0, and the start 1."""
    start, chances = globals()[name](size)
    states = [WON, start]
    numbers = {WON: 0, start: 1}
    rows = [{0: ONE}]
    while len(rows) < len(states):
        row = {}
        for after, chance in chances(states[len(rows)]).items():
            if after not in numbers:
                numbers[after] = len(states)
                states.append(after)
            row[numbers[after]] = chance
        rows.append(row)
    return rows


def exploring(name, size):
    rows = table(name, size)

    def work():
        _game(rows)

    return work


def solving(name, size):
    from tests.benchmarks.ours import import_arrays

    import_arrays()
    game = _game(table(name, size))
    return lambda: game.outcomes[None]


def _game(rows):
    return Game(lambda state, face: face or Stop(), 1, rows.__getitem__)
