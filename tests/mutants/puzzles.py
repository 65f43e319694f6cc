"""Bugs in the puzzles' formulas, which `exactdice prove` should notice."""

import itertools

from exactdice import Die, FirstRepeat, Real, Scheme, Snake, fewest_sides
from exactdice.proofs import claims

JUDGE = "prove fails"
ANSWER_SECONDS, JUDGE_SECONDS = 3, 40
SCHEMES, REPEATS = ("d6", "rejection", "digit", "seventh"), ("repeat", "least")
FILES = {  # with the claims to try first
    "snake/snake.py": ("snake",),
    "repeats/first_repeat.py": REPEATS,
    **{f"repeats/{name}.py": REPEATS for name in ("birthday", "multiple", "ramanujan")},
    **{f"schemes/{name}.py": SCHEMES for name in ("laws", "rejection", "scheme", "tree")},
}


def answers():
    """Return what users would ask, at other sizes than the claims use."""
    schemes = [Scheme(x) for x in ("3/11", "5/36", "1/e", Die(5))]
    schemes += [Scheme("4/13", method="rejection"), Scheme({"a": 2, "b": 9}, die=2)]
    waits = [Snake(), Snake(4, start=Die(3), magician=2), FirstRepeat(365), FirstRepeat(3000)]
    waits += [FirstRepeat(9, times=3), FirstRepeat({1: 1, 2: 2, 3: 4})]
    waits += [x.duration for x in schemes] + [x.given(True).duration for x in schemes[:3]]
    found = [Snake().cdf(700), Snake().estimate(30), fewest_sides(lambda w: w.mean > 7)]
    found += [FirstRepeat(10**15).median, FirstRepeat(10**15).certified.mean]
    for wait in waits:
        found += [wait.mean, wait.variance, wait.median, wait.quantile("99%"), wait.pmf(3)]
        found += [wait.sf(6), wait.certified.mean, wait.certified.sf(5), wait.certified.pmf(4)]
    for scheme in schemes:
        found += [*scheme.outcomes.values(), scheme.trials.mean]
        found.append(list(map(scheme.play, itertools.product((1, 2), repeat=4))))
    found.append([list(map(x.play, itertools.product(range(1, 7), repeat=3))) for x in schemes[:5]])
    return [x.enclose(60)[0] * 2**50 // 1 if isinstance(x, Real) else x for x in found]


def passes(name):
    """Tell whether every claim is proved. Those about this file go first."""
    names = sorted(claims(), key=lambda claim: not claim.startswith(FILES.get(name, ())))
    return all(claims()[claim]() for claim in names)
