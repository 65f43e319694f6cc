"""Text for Markdown."""

import re

# A < or & that starts no tag and no entity is plain text as it stands, and easier to read so.
_MARKUP = re.compile(r"[\\`*_\[\]|~$#]|<(?![\s=0-9])|&(?=\S)|@(?=\w)|(?<=\w):(?=//)|(?<=www)\.")
_STARTS_A_BLOCK = re.compile(r"^(?:[0-9]+(?=[.)](\s|$))|(?=>|[-+](\s|$)|--|==))")
_CONTROLS = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029]")


def markdown_text(text: str) -> str:
    """Return text on one line that shows as itself, in a paragraph or in the cell of a table."""
    line = _CONTROLS.sub(" ", text).strip()
    line = _MARKUP.sub(r"\\\g<0>", line).replace("\\<", "&lt;")
    return _STARTS_A_BLOCK.sub(r"\g<0>\\", line)
