import importlib
import io
import lzma
import pickle
import pickletools
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from exactdice import BestPlay, DiceError, Real, storing
from exactdice.chains import chain
from tests.stored import release_0_2_0, turns
from tests.stored.values import answers, values

VERSION_1, VERSION_2, VERSION_3 = (
    pickle.loads((Path(__file__).parent / f"version-{k}.pickle").read_bytes()) for k in (1, 2, 3)
)
LAYERED_TOTAL = (Path(__file__).parent / "layered-total.pickle").read_bytes()
TURNS = (Path(__file__).parent / "turns.pickle").read_bytes()
PLAYERS = (Path(__file__).parent / "players.pickle").read_bytes()
SOLVING = (Path(__file__).parent / "solving.pickle").read_bytes()
FORMULAS = (Path(__file__).parent / "formulas.pickle").read_bytes()
RELEASE_0_2_0 = pickle.loads(
    lzma.decompress((Path(__file__).parent / "release-0.2.0.pickle.xz").read_bytes())
)
SUBCLASSES = pickle.loads((Path(__file__).parent / "subclasses-0.1.0.pickle").read_bytes())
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


@pytest.mark.parametrize("name", SUBCLASSES)
def test_a_subclass_that_the_first_release_stored_opens_whole(name):
    data, expected = SUBCLASSES[name]
    value = pickle.loads(data)
    assert type(value).__name__.startswith("Own")
    assert answers(value) == expected
    if name != "real":  # that release stored no further attribute of a Real
        assert value.note == name
    assert answers(pickle.loads(pickle.dumps(value))) == expected


@pytest.mark.parametrize("name", VERSION_2)
def test_the_second_version_opens_whole(name):
    pickles, expected = VERSION_2[name]
    for data in pickles:
        assert answers(Strict(io.BytesIO(data)).load()) == expected


@pytest.mark.parametrize("name", RELEASE_0_2_0)
def test_what_the_second_release_stored_opens_whole_and_can_be_stored_again(name):
    data, expected = RELEASE_0_2_0[name]
    stored_again = pickle.dumps(pickle.loads(data))
    assert release_0_2_0.answers(pickle.loads(data)) == expected
    assert release_0_2_0.answers(pickle.loads(stored_again)) == expected


def test_the_third_version_opens_whole():
    found = {name: Strict(io.BytesIO(data)).load() for name, data in VERSION_3.items()}
    for table in (found["matrix"].after(2), found["after"], found["certified after"]):
        assert table["off"] == Fraction(5, 9)
    assert (found["long sum"].mean, found["long sum"].pmf(5)) == (20, Fraction(1, 216))
    assert found["deck"].draw(2)["ace", "ace"] == Fraction(1, 221)
    assert found["comparison"][True] == Fraction(1, 3)
    assert found["sum without a least value"].mean == Fraction(7, 2)
    assert found["certified remainder"].decimal(4) == "0.9154"
    assert found["rolled target"].duration.mean == Fraction(61, 32)
    assert found["discounted play"].value_at(1) == Fraction(51200, 343)
    assert found["certified mean reward"] == Fraction(140, 17)
    assert found["collection"].decimal(3) == "1899789641.385"
    assert found["certified race"].outcomes[0].decimal(4) == "0.5454"


def test_a_layered_total_opens_whole():
    chance = Strict(io.BytesIO(LAYERED_TOTAL)).load()
    assert chance.decimal(4) == "0.7407"
    assert again(chance) == Fraction(4, 9) + 2 * Fraction(4, 27)  # 22, 122 and 212


def test_a_play_of_three_players_opens_whole():
    play, game = Strict(io.BytesIO(PLAYERS)).load()
    # The last player takes a 2 or a 3, and so after 3/2 rolls.
    assert play.value == again(play).value == (Fraction(-1, 2), Fraction(1, 4), Fraction(5, 2))
    assert game.expected() == again(game).expected() == (0, Fraction(1, 4), 0)


def test_roots_and_formulas_open_whole():
    *roots, formulas = Strict(io.BytesIO(SOLVING)).load()
    for root, text in zip(roots, ["sqrt(2)", "log(2)", "2^(1/101)"], strict=True):
        assert root.decimal(200) == again(root).decimal(200) == Real(text).decimal(200)
    p, n = sympy.symbols("p n")
    assert formulas["off"] == again(formulas)["off"] == 1 - (1 - p) ** n


def test_a_family_and_its_kinds_of_formulas_open_whole():
    family, proved, checked, recurrence = Strict(io.BytesIO(FORMULAS)).load()
    assert family(5).duration.mean == proved(5) == again(proved)(5) == 5
    assert (proved.verdict.status, proved.start) == ("proved", 2)
    assert (checked.verdict.status, checked.start, checked(2, 5)) == ("checked", (1, 2), 6)
    assert recurrence(5) == again(recurrence)(5) == Fraction(3, 4)


def test_a_matrix_of_the_second_version_knows_its_end_states():
    pickles, _ = VERSION_2["matrix"]
    assert pickle.loads(pickles[0]).after(2)[1] == Fraction(19, 100)


def test_every_stored_name_is_in_a_fixture(monkeypatch):
    """A new name needs a new fixture, or else nothing would notice when it is lost."""
    asked = set()
    for module in storing.LATE_MODULES:
        importlib.import_module(module)

    class Watched(dict):
        def __getitem__(self, name):
            asked.add(name)
            return super().__getitem__(name)

    monkeypatch.setattr(storing, "_BY_NAME", Watched(storing._BY_NAME))
    for data, _ in RELEASE_0_2_0.values():
        pickle.loads(data)
    for data in VERSION_3.values():
        pickle.loads(data)
    pickle.loads(LAYERED_TOTAL)
    pickle.loads(TURNS)
    pickle.loads(PLAYERS)
    pickle.loads(SOLVING)
    pickle.loads(FORMULAS)
    assert asked == set(storing._BY_NAME)


def test_every_question_of_a_chain_is_in_a_fixture():
    """A lazy Real looks its question up only when it is asked, so the pickles are searched."""
    words = set()
    for data, _ in RELEASE_0_2_0.values():
        found = {word for _, word, _ in pickletools.genops(data) if isinstance(word, str)}
        if "answer of a chain" in found:
            words |= found
    assert set(chain._QUESTIONS) - words == set()


def test_todays_values_have_the_answers_of_the_first_release_after_a_pickle():
    for name, value in values().items():
        assert answers(again(value)) == VERSION_1[name][1], name


def test_stored_turns_keep_their_answers():
    turn, fresh, solved, certified = Strict(io.BytesIO(TURNS)).load()
    assert (turn.dice, turn.rolls, turn.options, turn.die[3]) == (2, 2, ("pair", "sum"), 0.5)
    today = BestPlay(turns.step, 2, turn)
    assert fresh.value == solved.value == certified == today.value
    for at in today.policy:
        assert fresh.values(at) == solved.values(at) == today.values(at)


def test_a_later_version_is_refused():
    with pytest.raises(DiceError, match="upgrade"):
        storing.restore(storing.VERSION + 1, "die", 6)


def test_a_subclass_of_die_is_stored_without_its_lookups():
    die = release_0_2_0.OwnDie({1: 1, 2: 3})
    fresh = pickle.dumps(die)
    assert die.cdf(1) == Fraction(1, 4)
    assert pickle.dumps(die) == fresh
