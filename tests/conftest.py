import os

import pytest
from hypothesis import HealthCheck, Phase, settings

from exactdice.cli import main

# The tests fill every core already, and idle BLAS threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("unshrunk", settings.get_profile("seeded"), phases=[Phase.generate])
settings.load_profile("seeded")


@pytest.fixture
def run(capsys):
    """Run the command in this process; check its exit status, and return what it says."""

    def command(*arguments, status=0):
        found = main([str(argument) for argument in arguments])
        output, errors = capsys.readouterr()
        assert found == status, errors
        if status < 2:
            assert errors == ""
            return output
        assert errors.count("\n") == 1
        return errors

    return command


@pytest.fixture
def short_trials(monkeypatch):
    """End the check of a guessed formula at a small size, and not when its time is up."""
    monkeypatch.setattr("exactdice.limits.TRIED_SIZE", 120)
    monkeypatch.setattr("exactdice.formulas.trial._NEXT_POINTS", 30)


@pytest.fixture
def without_cross_checks(monkeypatch):
    """Take the claims' cross-checks as true. They take most of the time, and no argument.

    test_prove_proves_every_claim runs them all.
    """
    from exactdice.proofs.catalogue import cross_checks

    checks = ("repeat_chances", "repeat_moments", "counts", "snake", "rejection", "trees", "digits")
    for name in checks:
        monkeypatch.setattr(cross_checks, name, lambda: True)
