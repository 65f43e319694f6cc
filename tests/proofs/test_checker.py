from fractions import Fraction as F

from exactdice.proofs.checker import (
    Node,
    Witness,
    bound_fault,
    chain_fault,
    gaining_for_ever,
    hopeless,
)


def test_the_checker_rejects_wrong_solutions():
    coin = [Node([(0, 1, 1), (1, 1, 1)]), Node([])]
    assert not chain_fault(coin, [2, 0], {})
    assert chain_fault(coin, [2 + F(1, 10**30), 0], {})
    pit = [Node([(1, 1, 0), (2, 1, 0)]), Node([(1, 1, 0)]), Node([])]
    assert not chain_fault(pit, [F(1, 2), 0, 1], {2: 1})
    assert chain_fault(pit, [1, 1, 1], {2: 1})  # this solves the equations too
    wait_or_take = [Node([(0, 1, 0), (1, 1, 1)], owner=1), Node([])]
    one, two = Witness([0, 0], [1, 0]), Witness([0, 0], [2, 0])
    assert not bound_fault(wait_or_take, {0: 1}, 1, one)
    assert not bound_fault(wait_or_take, {0: 1}, -1, one)
    assert "stall" in bound_fault(wait_or_take, {0: 0}, 1, one)
    assert "falls short" in bound_fault(wait_or_take, {0: 1}, 1, two)
    assert "falls short" in bound_fault(wait_or_take, {0: 1}, -1, Witness([0, 0], [0, 0]))
    assert "falls short" in bound_fault(wait_or_take, {0: 0}, 1, Witness([1, 0], [0, 0]))
    assert "the end" in bound_fault(wait_or_take, {0: 1}, 1, Witness([0, 0], [2, 1]))
    assert "equation" in bound_fault(coin, {}, 1, one)
    farm_or_pit = [Node([(1, 1, 0), (2, 1, 0)]), Node([(1, 1, 3)]), Node([(2, 1, -1)])]
    drifting = Witness([1, 3, -1], [-1, 0, 0])  # the mean drift is above 0, yet all may be lost
    assert hopeless(farm_or_pit, {}, 1, drifting) == {0, 2}
    swinging = [Node([(1, 1, 0), (2, 1, 5)]), Node([(1, 1, 1), (1, 1, -1)]), Node([])]
    assert gaining_for_ever(swinging, {}) == {0, 1}
