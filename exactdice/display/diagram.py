"""A graph as text for Mermaid or Graphviz, in which every label stays text."""

import re
from collections.abc import Collection, Sequence
from typing import TypeAlias

from exactdice.arith.text import brief
from exactdice.errors import DiceError

Arrow: TypeAlias = tuple[int, int, str]  # from, to, label. One from -1 marks a start.


def diagram(
    format: str, names: Sequence[str], ends: Collection[int], arrows: Sequence[Arrow]
) -> str:
    """Return the text for nodes with these names, of which the ends get a double frame."""
    if format == "mermaid":
        return _mermaid_diagram(names, ends, arrows)
    if format == "dot":
        return _dot_diagram(names, ends, arrows)
    raise DiceError(f"the format of a diagram is 'mermaid' or 'dot', got {brief(format)}")


def _mermaid_diagram(names: Sequence[str], ends: Collection[int], arrows: Sequence[Arrow]) -> str:
    lines = ["flowchart LR", "start(( ))"]
    for node, name in enumerate(map(_mermaid_label, names)):
        if node in ends:
            lines.append(f"n{node}[[{name}]]")
        else:
            lines.append(f"n{node}({name})")
    for source, target, label in arrows:
        if label:
            lines.append(f"{_id(source)} -->|{_mermaid_label(label)}| n{target}")
        else:
            lines.append(f"{_id(source)} --> n{target}")
    return "\n    ".join(lines)


def _dot_diagram(names: Sequence[str], ends: Collection[int], arrows: Sequence[Arrow]) -> str:
    lines = ["digraph {", "rankdir=LR;", "start [shape=point];"]
    for node, name in enumerate(map(_dot_label, names)):
        if node in ends:
            lines.append(f"n{node} [label={name}, shape=box, peripheries=2];")
        else:
            lines.append(f"n{node} [label={name}];")
    for source, target, label in arrows:
        lines.append(f"{_id(source)} -> n{target} [label={_dot_label(label)}];")
    return "\n    ".join(lines) + "\n}"


def _id(node: int) -> str:
    if node < 0:
        return "start"
    return f"n{node}"


def _mermaid_label(text: str) -> str:
    """Write each sign that Mermaid, Markdown or HTML could act on as its code."""
    escaped = re.sub(r"[^\w ,/()'.+-]|_|^[-+]|(?<=\d)[.)](?= )", lambda m: f"#{ord(m[0])};", text)
    return f'"{escaped or " "}"'


def _dot_label(text: str) -> str:
    plain = re.sub(r"[\0-\x1f]", " ", text).replace("&", "&amp;")
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
