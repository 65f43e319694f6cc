"""From a path to the text of a file, or to the rows of a worksheet."""

import csv
import os
from collections.abc import Iterator
from contextlib import contextmanager

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.errors import DiceError, LimitError, reworded
from exactdice.extras import MissingExtra
from exactdice.tables.rows import Row, plain_text

SHEET_SEPARATOR = ","  # the numbers of a worksheet come with a decimal point, as beside a comma

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "cp1252", "iso8859-1"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
]
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods are zip files; then xls


@contextmanager
def opened(path: str | os.PathLike[str], sheet: str | None) -> Iterator[str | list[Row]]:
    """Give the text of a file, or the rows of a workbook, and put the path on each error."""
    if not isinstance(path, str | os.PathLike):
        raise DiceError(f"expected the path of a file, got {brief(path)}")
    try:
        with open(path, "rb") as file:
            limits.FILE.check(os.fstat(file.fileno()).st_size, "the file")
            data = file.read(limits.FILE.most + 1)
        limits.FILE.check(len(data), "the file")
        if data.startswith(_WORKBOOK_STARTS):
            from exactdice.tables.workbooks import read_worksheet

            yield read_worksheet(data, sheet, os.fspath(path))
        elif sheet is None:
            yield _text(data)
        else:
            raise DiceError(f"this is no workbook, so it has no sheet {brief(sheet)}")
    except MissingExtra:
        raise
    except LimitError as error:
        raise reworded(error, f"{os.fspath(path)}: ") from None
    except DiceError as error:
        raise DiceError(f"{os.fspath(path)}: {error}") from None
    except (OSError, ValueError, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DiceError(f"cannot read {os.fspath(path)}: {cause}") from None


def _text(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
    if found["encoding"] is None:
        raise DiceError("this is not a text file, nor a workbook (xlsx, xls or ods)")
    return plain_text(data.decode(found["encoding"]).rstrip("\0"))
