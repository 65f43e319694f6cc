"""A graph as text for Mermaid or Graphviz, in which every label stays text."""

import re
from collections.abc import Collection, Sequence

from exactdice.arith.text import brief
from exactdice.errors import DiceError


def diagram(
    format: str, names: Sequence[str], ends: Collection[int], arrows: Sequence[tuple[int, int, str]]
) -> str:
    """Return the text. An arrow is (from, to, label), and one from -1 marks a start."""
    if format == "mermaid":
        lines = ["start(( ))"]
        for node, name in enumerate(map(_mermaid, names)):
            lines.append(f"n{node}[[{name}]]" if node in ends else f"n{node}({name})")
        lines += [f"{_id(i)} -->{f'|{_mermaid(p)}|' if p else ''} n{j}" for i, j, p in arrows]
        return "\n    ".join(["flowchart LR", *lines])
    if format == "dot":
        lines = ["rankdir=LR;", "start [shape=point];"]
        for node, name in enumerate(map(_dot, names)):
            lines.append(f"n{node} [label={name}{', shape=box, peripheries=2' * (node in ends)}];")
        lines += [f"{_id(i)} -> n{j} [label={_dot(p)}];" for i, j, p in arrows]
        return "\n    ".join(["digraph {", *lines]) + "\n}"
    raise DiceError(f"the format of a diagram is 'mermaid' or 'dot', got {brief(format)}")


def _id(node: int) -> str:
    return "start" if node < 0 else f"n{node}"


def _mermaid(text: str) -> str:
    """Write each sign that Mermaid, Markdown or HTML could act on as its code."""
    escaped = re.sub(r"[^\w ,/()'.+-]|_|^[-+]|(?<=\d)[.)](?= )", lambda m: f"#{ord(m[0])};", text)
    return f'"{escaped or " "}"'


def _dot(text: str) -> str:
    plain = re.sub(r"[\0-\x1f]", " ", text).replace("&", "&amp;")
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
