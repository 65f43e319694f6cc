"""Each command gets its own flags, and values that are mostly of the right kind."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice.cli import main

ODD = ["0", "-1", "1/2", "", "x", "2..4", "..", "1,2", "a:1", "d4", "1e400", "nan", "é", "inf"]


def mostly(*usual):
    return st.sampled_from([*usual] * (5 * len(ODD) // len(usual)) + ODD)


COUNT, CHANCE = mostly("1", "2", "3", "7"), mostly("1/2", "95%", "1", "1/pi", "0.1")
DIE = mostly("2", "4", "H,T", "1:2,2:1", "{2,-1}", "2d3kh1", "dF", "[0,0,2]", "1", "1:p,2:1")
QUESTIONS = {
    **dict.fromkeys(["--pmf", "--cdf", "--sf", "--at-least", "--round"], COUNT),
    **dict.fromkeys(["--mean", "--variance", "--full", "--percent"], st.none()),
    "--quantile": CHANCE,
    "--table": mostly("0..3", "2..2"),
    "--die": DIE,
}
PLAYED = {**QUESTIONS, "--simulate": COUNT}
COMMANDS = {
    "snake": ([COUNT], {**PLAYED, "--start": COUNT, "--magician": COUNT}),
    "repeat": ([COUNT], {**PLAYED, "--times": COUNT, "--added": st.none()}),
    "digits": ([CHANCE], dict.fromkeys(["--base", "--count", "--start", "--round"], COUNT)),
    "scheme": ([CHANCE], {**QUESTIONS, "--play": COUNT, "--sample": COUNT}),
    "cards --deck 1:3,2:2": ([], {"--start": COUNT, "--magician": COUNT, "--round": COUNT}),
    "roll": (
        [mostly("2d4", "d3!", "3dF-1", "d4/2", "H,T", "max(d2!,d3)")],
        {**PLAYED, "--versus": DIE},
    ),
    "until pattern": ([mostly("11", "12", "HT")], PLAYED),
    "until run": ([mostly("1", "2", "3")], PLAYED),
    "until count": ([COUNT], {**PLAYED, "--face": COUNT}),
    "until collect": ([], {**PLAYED, "--times": COUNT}),
    "until total": ([COUNT], PLAYED),
    "until ruin": ([mostly("1"), mostly("8", "inf")], PLAYED),
    "until extinct --die 0,0,2": ([], {**PLAYED, "--start": COUNT}),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_no_input_gives_a_traceback(command):
    places, flags = COMMANDS[command]
    statuses = []

    @settings(max_examples=40)
    @given(st.data(), st.sampled_from(["text", "json", "csv", "latex", "markdown"]))
    def play(data, form):
        words = [*command.split(), *map(data.draw, places), "--format", form]
        for flag in data.draw(st.lists(st.sampled_from(list(flags)), max_size=3, unique=True)):
            value = data.draw(flags[flag])
            words.append(flag if value is None else f"{flag}={value}")
        statuses.append(main(words))
        assert statuses[-1] in (0, 2, 3)

    play()
    assert statuses.count(0) > len(statuses) / 4
