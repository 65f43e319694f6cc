"""What other dice rollers have and we lack, so that a refusal can name it."""

import re

# Each pattern is tried where the word with the mistake starts, and at the mistake itself.
_FEATURES = [
    (r"(?<=!)p", "penetrating dice (!p)"),
    (r"p[hl]?(?![a-z])", "p, which penetrates or drops dice; write dl1 or dh1 to drop one"),
    (r"!rr|(?<=[0-9]\s)[0-9]+d", "repeated rolls; give one of them"),
    (r"!\s", "a comment after !; put # before it"),
    (r"output\b", "programs of AnyDice; give the dice alone"),
    (r"(?<=d)\(", "a random number of sides; in Python, use Die.then"),
    (r"m(in?|ax?)[0-9]|k[hl][0-9]", "modifiers after anything but dice; for totals, use max(a, b)"),
    (r"(?<=!)o|xo(?![a-z])", "exploding only once (xo)"),
    (
        r"(?<=!)[0-9]|i?e(?![a-z])",
        "exploding on a face of your choice; ! explodes the highest one",
    ),
    (r"!=", "!=, which may mean to explode on a face, or not equal; write 1-(2d6=7) for that"),
    (r"ra(?![a-z])", "rerolling and adding (ra)"),
    (r"(cf|sf|f)(?![a-z])", "counting failures (f, cf)"),
    (r"(ms|even|odd)(?![a-z])", "margins of success, and counting even or odd dice"),
    (r"s[ad]?(?![a-z])", "sorting (s), which changes no total; leave it out"),
    (r"mt?(?![a-z])", "counting matches (m); in Python, use Die.pool"),
    (r"uo?(?![a-z])", "unique dice (u); in Python, use Deck"),
    (r"t(?![a-z])", "a target number (t); write cs>=7"),
    (r"[bw][0-9]", "best and worst (b, w); write kh3 or kl3"),
    (r"(?<=df)\.[0-9]", "other kinds of Fudge dice (dF.1); list the faces, as in d{-1,0,0,0,0,1}"),
    (r"round\b", "round(), since rollers round halves differently; write floor() or ceil()"),
    (r"\*\*|\^|(pow|sqrt)\b", "powers and roots"),
    (r"%", "remainders (%); in Python, use die % 2"),
    (r"[@?&$]", "variables and templates, such as @str; write the number"),
    (r"\{", "groups in braces; write max(a, b) for {a, b}kh1"),
    (r"(?:(dis)?advantage|adv|dis)\b", "adv or dis after a roll; write adv+5 in place of 1d20+5"),
    (r"[lh](?![a-z])", "dropping anywhere but right after the dice, as in 4d6-L+2"),
    (r";|\|", "several rolls at once; give one at a time"),
    (
        r"(?<=\s)[a-z]{2}",
        "words after a roll; put # before a comment, or square brackets around a label",
    ),
]


def feature_at(text: str, place: int) -> str | None:
    """Return the name of the feature that stands at this place of the text, if it is known."""
    start = place
    while start > 0 and text[start - 1 : start + 1].isalpha():
        start -= 1
    for first in (start, place):
        for pattern, name in _FEATURES:
            if re.compile(pattern, re.IGNORECASE).match(text, first):
                return name
    return None
