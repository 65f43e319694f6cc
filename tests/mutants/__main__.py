"""Plant bugs, and count those that are noticed.

Run `python -m tests.mutants [puzzles | solvers] [COUNT [SEED]]` in the checkout, on a system that
can fork. A mutant counts if it changes an answer in silence. It is noticed if the proofs or the
tests then fail; a hang is not counted as that.
"""

import ast
import random
import sys

from tests.mutants import puzzles, solvers
from tests.mutants.planting import ROOT, forked, places

SUITES = {"puzzles": puzzles, "solvers": solvers}


def is_silently_wrong(found, right):
    if found is None:
        return False
    return any(x is not None and x != y for x, y in zip(found, right, strict=True))


def main(suite, count=100, seed=0):
    nodes = {name: places(ast.parse((ROOT / name).read_text("utf-8"))) for name in suite.FILES}
    mutants = [(name, index) for name in suite.FILES for index in range(len(nodes[name]))]
    random.Random(seed).shuffle(mutants)
    right = forked(None, suite.answers, seconds=suite.JUDGE_SECONDS)
    assert right and forked(None, suite.passes, "", seconds=suite.JUDGE_SECONDS)
    wrong = noticed = 0
    for name, index in mutants:
        if wrong == count:
            break
        found = forked((name, index), suite.answers, seconds=suite.ANSWER_SECONDS)
        if not is_silently_wrong(found, right):
            continue
        wrong += 1
        verdict = "missed"
        if forked((name, index), suite.passes, name, seconds=suite.JUDGE_SECONDS) is False:
            noticed += 1
            verdict = "noticed"
        node = nodes[name][index]
        print(f"{verdict} {name}:{node.lineno}: {ast.unparse(node)}", flush=True)
    print(f"{suite.JUDGE} for {noticed} of {wrong} mutants that change an answer")


if __name__ == "__main__":
    words = sys.argv[1:]
    chosen = puzzles
    if words and words[0] in SUITES:
        chosen = SUITES[words.pop(0)]
    main(chosen, *map(int, words))
