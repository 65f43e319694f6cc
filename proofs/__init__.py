"""Proofs that can fail: the library's own claims, and a way to check yours."""

from exactdice.proofs.algebra.identity import geometric, identity, induction
from exactdice.proofs.catalogue.index import claims
from exactdice.proofs.solutions.solution import solution
from exactdice.proofs.verdict import Verdict

__all__ = ["Verdict", "claims", "geometric", "identity", "induction", "solution"]
