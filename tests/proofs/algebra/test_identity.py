import pytest
import sympy

from exactdice import DiceError
from exactdice.proofs import geometric, identity, induction

x, n = sympy.symbols("x n")


def test_identities():
    assert identity((x + 1) ** 2, x**2 + 2 * x + 1).status == "proved"
    assert identity(sympy.sin(x) ** 2, 1 - sympy.cos(x) ** 2).status == "proved"
    assert identity(sympy.sqrt(x**2), x).counterexample == {x: -1}
    positive = sympy.Symbol("y", positive=True)
    assert identity(sympy.sqrt(positive**2), positive).status == "proved"
    with pytest.raises(DiceError):
        identity("__import__('os')", 1)


def test_cases_alone_never_give_a_proof():
    whole = sympy.Symbol("k", integer=True, nonnegative=True)
    assert identity(sympy.floor(whole / 1000), 0).status == "failed"
    assert identity(sympy.Mod(whole**5 - whole, 30), 0).status == "checked"
    assert identity(sympy.Function("f")(x), 0).status == "failed"


def test_geometric_sums_must_converge():
    h = sympy.Symbol("h", positive=True)
    assert geometric(1, 1 / (1 + h), 1 + 1 / h).status == "proved"
    assert geometric("1/6", "1/6", "1/5").status == "proved"
    assert geometric(1, 2, -1).status == "failed"
    assert geometric(1, x, 1 / (1 - x)).counterexample == {x: 1}


def test_inductions():
    squares = n * (n + 1) * (2 * n + 1) / 6
    assert induction(squares, n, first=0, step=lambda a: a + (n + 1) ** 2).status == "proved"
    assert induction(1 / n, n, first=1, step=lambda a: a / (1 + a), start=1).status == "proved"
    assert induction(x**n, n, first=1, step=lambda a: a * x).status == "proved"
    assert induction(n**2, n, first=0, step=lambda a: a + n + 1).counterexample == {n: 2}
    assert induction(n + 1, n, first=0, step=lambda a: a + 1).counterexample == {n: 0}
    assert induction(1 / (50 - n), n, first="1/50", step=lambda a: a / (1 - a)).status == "checked"
