import io
import pickle
from pathlib import Path

import pytest

from exactdice import DiceError, storing
from tests.stored.values import answers, values

VERSION_1, VERSION_2 = (
    pickle.loads((Path(__file__).parent / f"version-{k}.pickle").read_bytes()) for k in (1, 2)
)
STABLE = {"exactdice.storing", "exactdice.errors", "exactdice.proofs.verdict"}


class Strict(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith("exactdice") or module in STABLE, f"{module}.{name}"
        return super().find_class(module, name)


def again(value):
    """Return the value by way of a pickle that names nothing of the inside."""
    return Strict(io.BytesIO(pickle.dumps(value))).load()


@pytest.mark.parametrize("name", VERSION_1)
def test_what_the_first_release_stored_opens_whole_and_can_be_stored_again(name):
    pickles, expected = VERSION_1[name]
    for data in pickles:
        assert answers(pickle.loads(data)) == expected
    assert answers(again(pickle.loads(pickles[-1]))) == expected


@pytest.mark.parametrize("name", VERSION_2)
def test_the_second_version_opens_whole(name):
    pickles, expected = VERSION_2[name]
    for data in pickles:
        assert answers(Strict(io.BytesIO(data)).load()) == expected


def test_todays_values_have_the_answers_of_the_first_release_after_a_pickle():
    for name, value in values().items():
        assert answers(again(value)) == VERSION_1[name][1], name


def test_a_later_version_is_refused():
    with pytest.raises(DiceError, match="upgrade"):
        storing.restore(storing.VERSION + 1, "die", 6)
