"""The list of the library's claims."""

import inspect
from collections.abc import Callable
from functools import partial

from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.catalogue import digits, errata, geometric_sums, rejection, repeats, snake
from exactdice.proofs.verdict import Verdict


def claims() -> dict[str, Callable[..., Verdict]]:
    """Return each claim by name. Calling one runs its proof.

    A claim's one argument is what it claims, so that a wrong version can be tried. A claim raises
    nothing: an error in its proof is a step that fails.

    Examples:
        >>> claims()["snake-mean"]()
        <proved: The walkers meet at place 11 on average.>
        >>> claims()["snake-mean"](12)
        <failed: The walkers meet at place 12 on average.>
    """
    found: dict[str, Callable[..., Verdict]] = {}
    for module in (geometric_sums, rejection, digits, repeats, snake, errata):
        for name, member in vars(module).items():
            is_defined_there = inspect.isfunction(member) and member.__module__ == module.__name__
            if is_defined_there and not name.startswith("_"):
                found[name.replace("_", "-")] = partial(_run, member)
    return found


def _run(claim: Callable[..., Verdict], *claimed: object) -> Verdict:
    try:
        return claim(*claimed)
    except Exception as error:  # a bug in the library must fail its claim, and spare the others
        proof = Proof(inspect.getdoc(claim) or "")
        proof.fact(f"The proof stopped with {type(error).__name__}: {error}", False)
        return proof.verdict()
