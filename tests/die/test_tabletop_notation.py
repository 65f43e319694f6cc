"""Rerolls, successes, comparisons and their kin, against rolling every die in every way."""

import itertools
import math
import operator
import random
import warnings
from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import DiceError, DiceWarning, Die, LimitError
from exactdice.die import played, read_roll

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


def total_of(text):
    with warnings.catch_warnings(action="ignore", category=DiceWarning):
        return read_roll(text).total


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("2d6r1", 8),
        ("2d6rr1", 8),
        ("2d6ro<=2", F(25, 3)),
        ("3d8ro1", F(237, 16)),
        ("8d10cs>=7", F(16, 5)),
        ("1d20+5>=15", F(11, 20)),
        ("d20 \N{GREATER-THAN OR EQUAL TO} 15", F(3, 10)),
        ("2d6>=7", F(7, 12)),
        ("(2d6)>=6", F(13, 18)),
        ("[[2d6]]>=6", F(13, 18)),
        ("3d6<=10", F(1, 2)),
        ("4d6kh3>=5", F(1291, 1296)),
        ("3d6>2d8", F(451, 768)),
        ("2d6==7", F(1, 6)),
        ("floor(3d6/2)", 5),
        ("3d6//2", 5),
        ("ceil(3d6/2)", F(11, 2)),
        ("8d6/2", 14),
        ("2d6*1.5", F(21, 2)),
        ("abs(d6-d6)", F(35, 18)),
        ("4d6min2", F(44, 3)),
        ("4d6mi2", F(44, 3)),
        ("4d6max5", F(40, 3)),
        ("3d8-L", F(351, 32)),
        ("3d8 - h", F(225, 32)),
        ("3d6-L-H", F(7, 2)),
        ("adv+2", F(633, 40)),
        ("DIS", F(287, 40)),
        ("2d4!!", F(20, 3)),
        ("2d6r1r2", 9),
        ("4dFr=-1", 2),
        ("(d20>=10)*(1d8+3)", F(33, 8)),
        ("(1d4)d6r1", 10),
        ("1d6!>=7", F(1, 6)),
        ("(1d6!)>(1d6!)", F(3, 7)),
        ("(d6!)=(d6!)", F(1, 7)),
        ("4>(d6!)", F(1, 2)),
        ("6d6!cs>=5", F(12, 5)),
        ("6d6!cs<=1", F(6, 5)),
        ("6d6!!cs>=8", F(5, 6)),
        ("2d6!!kh0", 0),
        ("floor(d6!+1/2)", F(21, 5)),
        ("ceil(2*d6!-1/2)", F(42, 5)),
        ("d6!+d9000", F(21, 5) + F(9001, 2)),
        ("abs(d6!)", F(21, 5)),
        ("d6r1!", 5),
        ("d1000000000000000000000>=5", 1 - F(4, 10**21)),
    ],
)
def test_known_means_come_without_a_warning(text, mean):
    assert read_roll(text).total.mean == mean


def test_the_wild_die():
    assert total_of("max(1d4!,1d6!)").cdf(6) == F(35, 48)
    assert Die("max(1d4!,1d6!)<=6").mean == F(35, 48)
    assert total_of("max(d100!,d20!)").sf(100) == 1 - F(99, 100) * (1 - F(1, 20**5))
    assert Die("min(d6!,8)") == Die({1: 6, 2: 6, 3: 6, 4: 6, 5: 6, 7: 1, 8: 5})


@pytest.mark.parametrize(
    "text",
    [
        "[[2d6+3]]",
        "/roll 2d6+3",
        "/r 2d6 + 3",
        "!r 2d6+3",
        "/gmroll 2d6+3",
        "[[/r 2d6+3 # axe]]{Hit}",
        "`2d6+3`",
        "2d6[fire]+3 # axe",
        "[attack] 2d6 + 3[Hunter's Mark]",
        "[[2d6[fire,cold]+3[str]]]",
        "2d6+3 # Attack: axe",
        "2d6+3 [to hit: 5]",
        "2d6+3 # axe, two-handed (big",
        "2d6+3 # axe, damage: slashing",
    ],
)
def test_what_chat_wraps_around_a_roll_is_skipped(run, text):
    assert Die(text) == Die("2d6+3")
    assert run("roll", text, "--mean").splitlines()[-1] == "mean = 10"


@pytest.mark.parametrize(
    ("text", "faces"),
    [
        ("adv,dis", ["adv", "dis"]),
        ("[adv]", ["adv"]),
        ("2d6 # axe, big", ["2d6 # axe", "big"]),
        ("2d6 # damage: 5", ["2d6 # damage"]),
    ],
)
def test_a_list_of_faces_stays_one_with_a_warning(text, faces):
    with pytest.warns(DiceWarning, match="read as text"):
        assert Die(text) == Die(faces)
    assert list(Die("#1,#2,advance,disk")) == ["#1", "#2", "advance", "disk"]


@pytest.mark.parametrize(
    ("text", "mean", "words"),
    [
        ("8d10>=7", F(16, 5), "cs>=7.*brackets"),
        ("8d10=10", F(4, 5), "cs=10"),
        ("4dF>=0", F(8, 3), "cs>=0"),
        ("2d6r<3", 9, "r<=3"),
        ("2d6ro>5", F(37, 6), "ro>=5"),
        ("8d10cs>7", F(12, 5), "cs>=7"),
        ("2d6r1>=5", F(24, 25), "many rollers count"),
        ("2d6>=5+2", F(7, 12), "many rollers count"),
        ("1d6!>=5", F(1, 3), "many rollers explode"),
        ("d2ro1ro2", F(25, 16), "rollers disagree"),
        ("8d10>=[[7]]", 1, "many rollers count"),
        ("1d20cs20+5", F(101, 20), "marks a critical"),
        ("max(2d20)", 21, "just its total"),
        ("d20[+5]", F(21, 2), "skipped as a label"),
        ("d20[1d4]", F(21, 2), "skipped as a label"),
    ],
)
def test_where_rollers_disagree_there_is_a_warning(text, mean, words):
    with pytest.warns(DiceWarning, match=words):
        assert Die(text).mean == mean


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1d6r<=6", "never stop"),
        ("1d6/0", "divide by zero"),
        ("d6//dF", "can show zero"),
        ("(2d6+1", "close the open bracket"),
        ("[[2d6+1", "close the open brackets"),
        ("2d6[fire", "bracket at character 4 is open"),
        ("2d6r", "a face or a comparison after r"),
        ("3d6!p", "penetrating"),
        ("4d6k>3", "keeping the dice that pass"),
        ("4d6pl1", "drops dice"),
        ("1d20+[STR]+3", "where a number belongs"),
        ("3d6+[highest 1 of 2d20]", "where a number belongs"),
        ("!rr 6 4d6kh3", "repeated rolls"),
        ("6 4d6", "repeated rolls"),
        ("1d20+5 ! attack", "comment after !"),
        ("output 3d6", "AnyDice"),
        ("2d(1d6)", "random number of sides"),
        ("1d4-1min1", r"max\(a, b\)"),
        ("3d6xo", "only once"),
        ("3d6!5", "face of your choice"),
        ("3d6e6", "face of your choice"),
        ("d6!=5", "not equal"),
        ("4d6ra1", "rerolling and adding"),
        ("8d10>=7f1", "failures"),
        ("d20cf<=2", "failures"),
        ("8d6sd", "sorting"),
        ("4dFs", "sorting"),
        ("6d6mt", "matches"),
        ("6d6u", "unique"),
        ("6d10 t7", "target number"),
        ("4dF.1", "Fudge"),
        ("round(3d6/2)", r"round\(\)"),
        ("d6**2", "powers"),
        ("d20%2", "remainders"),
        ("1d20+@{str}", "variables"),
        ("{4d6,3d8}kh1", "groups"),
        ("1d20+5 adv", r"adv\+5"),
        ("4d6+2-L", "right after the dice"),
        ("1d20+5 to hit", "put # before"),
        ("2d6 fire", "put # before"),
        ("2d6 damage", "put # before"),
        ("3#d20", "repeated rolls"),
        ("/roll 20", "no die is rolled"),
        ("1<d6<5", "one comparison follows another"),
        ("d20-d4!", "subtracting exploding"),
        ("d6!*d6!", "multiplied by each other"),
        ("12/d6!", "a divisor"),
        ("(d4!)d6", "number of dice"),
        ("abs(d6!-3)", "abs"),
        ("d6r6!", "removes it"),
        ("d6!r1", "before the !"),
        ("2d6!!kl1", "highest"),
        ("2dF!!kh1", "negative faces"),
        ("4d6cs>=5kh1", "must come last"),
        ("(d4)d6kh1", "random count"),
        ("4d6kh3kl4", "4 of only 3"),
    ],
)
def test_a_refusal_names_its_cause(run, text, words):
    with pytest.raises(DiceError, match=words):
        Die(text)
    run("roll", text, status=2)


@pytest.mark.parametrize(
    "text",
    ["100d100kh50kl3", "max(9d20!,9d12!)", "900d10!!kh40", "(99d97!)>(99d89!)", "d997!*5//7"],
)
def test_large_rolls_are_refused(text):
    with pytest.raises(LimitError):
        read_roll(text)


# Enumeration. A distribution is a Counter of chances.


def joined(f, *parts):
    chances = Counter()
    for row in itertools.product(*(part.items() for part in parts)):
        chances[f(*(value for value, _ in row))] += math.prod(chance for _, chance in row)
    return chances


def followed(chances, f):
    result = Counter()
    for value, chance in chances.items():
        for after, next_chance in f(value).items():
            result[after] += chance * next_chance
    return result


def after_modifier(face, die, modifier):
    """Return what one die may become. None means that it would be rerolled for ever."""
    word, relation, bound = modifier
    if word in ("min", "max"):
        return {{"min": max, "max": min}[word](face, bound): 1}
    passes = RELATIONS[relation]
    if word == "cs":
        return {int(passes(face, bound)): 1}
    if not passes(face, bound):
        return {face: 1}
    if word == "ro":
        return die
    others = {other: chance for other, chance in die.items() if not passes(other, bound)}
    return {other: chance / sum(others.values()) for other, chance in others.items()}


def enumerated_dice(count, faces, modifiers):
    die = {face: F(n, len(faces)) for face, n in Counter(faces).items()}
    hands = joined(lambda *row: row, *[die] * count)
    for modifier in modifiers:
        word, _, number = modifier
        if word in ("kh", "kl", "dh", "dl"):
            size = number if word[0] == "k" else len(next(iter(hands))) - number
            order = word in ("kh", "dl")
            hands = joined(lambda hand, o=order, n=size: tuple(sorted(hand, reverse=o)[:n]), hands)
            continue

        def one(face, die=die, modifier=modifier):
            return after_modifier(face, die, modifier)

        hands = followed(hands, lambda hand: joined(lambda *row: row, *map(one, hand)))
        die = followed(die, one)
    return joined(sum, hands)


@st.composite
def dice(draw):
    count = draw(st.integers(1, 3))
    faces = draw(st.sampled_from([[1, 2], [1, 2, 3, 4], [-1, 0, 1], [1, 1, 2, 5], [0, F(1, 2), 3]]))
    text = f"{count}d{{{','.join(map(str, faces))}}}"
    left = count
    modifiers = []
    words = draw(
        st.lists(st.sampled_from(["r", "ro", "min", "max", "kh", "kl", "dh", "dl"]), max_size=3)
    )
    for word in words + draw(st.sampled_from([[], [], ["cs"]])):
        relation = draw(st.sampled_from(list(RELATIONS))) if word in ("r", "ro", "cs") else ""
        number = draw(st.integers(0, 3))
        if word[0] in "kd":
            number = min(number, left)
            left = number if word[0] == "k" else left - number
        modifier = word, relation, number
        if word == "r":
            one_die = [step for step in modifiers if step[0][0] not in "kd"]
            if not enumerated_dice(1, faces, [*one_die, modifier]):
                continue
        modifiers.append(modifier)
        text += f"{word}{relation}{number}"
    return text, enumerated_dice(count, faces, modifiers)


FORMS = {
    "({})+({})": operator.add,
    "({}) - ({})": operator.sub,
    "({})*({})": operator.mul,
    "max({},{})": max,
    "min({}, {})": min,
    "({})/(abs({})+1)": lambda a, b: F(a) / (abs(b) + 1),
    "({})//(abs({})+2)": lambda a, b: a // (abs(b) + 2),
    "floor(({})/2)+ceil(({})/3)": lambda a, b: math.floor(F(a) / 2) + math.ceil(F(b) / 3),
    **{f"({{}}){sign}({{}})": relation for sign, relation in RELATIONS.items()},
}


def combined(parts, forms):
    def make(form, left, right):
        return form.format(left[0], right[0]), joined(forms[form], left[1], right[1])

    return st.builds(make, st.sampled_from(list(forms)), parts, parts)


@settings(max_examples=250)
@given(st.recursive(dice(), lambda parts: combined(parts, FORMS), max_leaves=3))
def test_random_notation_against_enumeration(case):
    text, chances = case
    assert dict(total_of(text)) == dict(chances)


FAR = 40  # an exploding die is cut off here, which changes no chance of a small total


@st.composite
def exploding_dice(draw):
    faces = draw(st.sampled_from([[1, 2], [1, 2, 3], [0, 2, 2, 4, 4], [F(1, 2), 2]]))
    count = draw(st.integers(1, 3))
    keep = draw(st.integers(1, count))
    die = Counter()
    so_far, chance = 0, F(1)
    while so_far < FAR:
        for face in faces:
            if face != max(faces):
                die[so_far + face] += chance / len(faces)
        so_far += max(faces)
        chance *= F(faces.count(max(faces)), len(faces))
    die[so_far] += chance
    die = joined(lambda value: min(value, FAR), die)
    hands = Counter({(): 1})
    for _ in range(count):
        hands = joined(lambda hand, x: tuple(sorted([*hand, x], reverse=True)[:keep]), hands, die)
    text = f"{count}d{{{','.join(map(str, faces))}}}!!kh{keep}"
    return text, joined(lambda hand: min(sum(hand), FAR), hands)


RISING_FORMS = {
    "({})+({})-3": lambda a, b: a + b - 3,
    "max({},{})": max,
    "min({},{})": min,
    "max(({})/2,({})-1)": lambda a, b: max(F(a) / 2, b - 1),
    "floor(({})*2/3)+ceil((({})+1)/4)": lambda a, b: a * 2 // 3 + math.ceil(F(b + 1) / 4),
}


@settings(max_examples=40)
@given(st.data())
def test_random_exploding_dice_against_enumeration(data):
    plain = st.just(("d{-1,2,2}", Counter({-1: F(1, 3), 2: F(2, 3)})))
    text, chances = data.draw(combined(exploding_dice() | plain, RISING_FORMS))
    total = total_of(text)
    for x in (-2, 0, F(1, 2), 1, 2, F(7, 2), 5):
        assert total.cdf(x) == sum(chance for value, chance in chances.items() if value <= x)
        assert total.at_least(x) == 1 - total.cdf(x) + chances[x]


def test_an_exploding_die_times_a_die_is_a_mixture():
    total = total_of("(d20>=11)*(d6!+1)*d2")
    assert total.mean == F(1, 2) * F(26, 5) * F(3, 2)
    assert (total.pmf(0), total.pmf(4), total.pmf(7)) == (F(1, 2), F(1, 12), 0)


@pytest.mark.parametrize(
    "text",
    [
        "3d6r1!+2d4ro<=2min2",
        "5d10!!kh3//2",
        "[[d{1,2,2,5}!]]+(d6!>=d4)",
        "max(d4!,d6!)*2-abs(d4-3)",
        "4d6!cs>=5+(d6!>d8)",
        "d6!/2+4d6kh3ro1-L+(d3)d4",
    ],
)
def test_real_rolls_agree_with_the_mean(text):
    with warnings.catch_warnings(action="ignore", category=DiceWarning):
        total, tree, _ = read_roll(text)
    rng = random.Random(1)
    rolls = [played(tree, lambda die: Die(die).sample(rng)) for _ in range(2000)]
    assert abs(F(sum(rolls), 2000) - total.mean) ** 2 < 12 * total.variance / 2000
