"""Proofs that can fail: the library's own claims, and a way to check yours."""

from exactdice.proofs.catalogue import claims
from exactdice.proofs.checks import geometric, identity, induction
from exactdice.proofs.solving import solution
from exactdice.proofs.verdict import Verdict

__all__ = ["Verdict", "claims", "geometric", "identity", "induction", "solution"]
