"""Text for Markdown."""

import re

# A < or & that starts no tag and no entity is plain text as it stands, and easier to read so.
_MARKUP = re.compile(r"[\\`*_\[\]|~$#]|<(?![\s=0-9])|&(?=\S)|@(?=\w)|(?<=\w):(?=//)|(?<=www)\.")
# Older readers take no backslash before a <, and a notebook's MathJax takes none before a $.
_IN_HTML = {"<": "&lt;", "$": "<span>$</span>"}
_STARTS_A_BLOCK = re.compile(r"^(?:[0-9]+(?=[.)](\s|$))|(?=>|[-+](\s|$)|--|==))")
_CONTROLS = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029]")


def markdown_text(text: str) -> str:
    """Return text on one line that shows as itself, in a paragraph or in the cell of a table."""
    line = _CONTROLS.sub(" ", text).strip()
    line = _MARKUP.sub(_escaped, line)
    return _STARTS_A_BLOCK.sub(r"\g<0>\\", line)


def _escaped(match: re.Match[str]) -> str:
    return _IN_HTML.get(match[0], "\\" + match[0])
