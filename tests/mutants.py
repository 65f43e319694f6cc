"""Plant bugs in the puzzles' formulas, and count those that `exactdice prove` notices.

Run `python -m tests.mutants [COUNT [SEED]]` on a system that can fork. Each mutant changes one
operator or whole number. It counts if one of `answers` then differs, but raises nothing.
"""

import ast
import gc
import itertools
import multiprocessing
import random
import sys
import types
from pathlib import Path

import exactdice
from exactdice import Die, FirstRepeat, Real, Scheme, Snake, fewest_sides
from exactdice.proofs import claims

ROOT = Path(exactdice.__file__).parent
SCHEMES, REPEATS = ("d6", "rejection", "digit", "seventh"), ("repeat", "least")
FILES = {  # with the claims to try first
    "snake/snake.py": ("snake",),
    "repeats/first_repeat.py": REPEATS,
    **{f"until/{name}.py": REPEATS for name in ("birthday", "ramanujan", "counting")},
    **{f"schemes/{name}.py": SCHEMES for name in ("laws", "rejection", "scheme", "tree")},
}
SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
SECONDS = 40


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


def places(tree):
    """Return the nodes that can be changed, in the bodies of functions."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    nodes = {id(n): n for f in functions for line in f.body for n in ast.walk(line)}.values()
    return [
        node
        for node in nodes
        if type(getattr(node, "op", None) or getattr(node, "ops", [None])[0]) in SWAPS
        or (isinstance(node, ast.Constant) and type(node.value) is int)
    ]


def plant(name, index):
    """Put the changed code into the functions that are loaded."""
    path = ROOT / name
    tree = ast.parse(path.read_text("utf-8"))
    node = places(tree)[index]
    if isinstance(node, ast.Constant):
        node.value += 1
    elif isinstance(node, ast.Compare):
        node.ops[0] = SWAPS[type(node.ops[0])]()
    else:
        node.op = SWAPS[type(node.op)]()
    codes = [compile(tree, str(path), "exec")]
    for code in codes:
        codes += [x for x in code.co_consts if isinstance(x, types.CodeType)]
    changed = {(code.co_qualname, code.co_firstlineno): code for code in codes}
    for function in gc.get_objects():
        if type(function) is types.FunctionType and function.__code__.co_filename == str(path):
            own = function.__code__
            function.__code__ = changed[own.co_qualname, own.co_firstlineno]


def is_proved(first):
    names = sorted(claims(), key=lambda name: not name.startswith(first))
    return all(claims()[name]() for name in names)


def forked(mutant, work, *arguments, seconds=SECONDS):
    """Return the result of the work in a child with this mutant; None if it raises or hangs."""
    here, there = multiprocessing.Pipe()

    def run():
        if mutant:
            plant(*mutant)
        try:
            there.send(work(*arguments))
        except Exception:
            there.send(None)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    result = here.recv() if here.poll(seconds) else None
    child.kill()
    child.join()
    return result


def main(count=100, seed=0):
    nodes = {name: places(ast.parse((ROOT / name).read_text("utf-8"))) for name in FILES}
    mutants = [(name, index) for name in FILES for index in range(len(nodes[name]))]
    random.Random(seed).shuffle(mutants)
    right, wrong, noticed = forked(None, answers), 0, 0
    assert right and forked(None, is_proved, ())
    for name, index in mutants:
        if wrong < count and forked((name, index), answers, seconds=3) not in (None, right):
            verdict = forked((name, index), is_proved, FILES[name])
            wrong, noticed = wrong + 1, noticed + (verdict is False)
            if verdict is not False:
                node = nodes[name][index]
                print(f"missed {name}:{node.lineno}: {ast.unparse(node)}", flush=True)
    print(f"prove fails for {noticed} of {wrong} mutants that change an answer")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
