import pytest

from exactdice.proofs.algebra import search


@pytest.fixture
def algebra_alone(monkeypatch):
    """Try no cases. They take most of the time, and would hide a proof of a false claim."""
    monkeypatch.setattr(search, "_find_counterexample", lambda *arguments: None)
