"""The rows of a worksheet, in an xlsx, xls or ods file.

python-calamine lays a sheet out as a full rectangle, and ends the process if there is no memory for
that. One stray cell in a far corner is enough. So it runs in a process of its own: `sheet_reader`.
"""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.errors import DiceError, LimitError, warn
from exactdice.extras import require
from exactdice.tables.rows import Row, rows_of_sheet

_CUT_DOWN = "copy the table alone into a new workbook, or save it as CSV"


def read_worksheet(data: bytes, sheet: str | None, path: str) -> list[Row]:
    """Return the rows of the named sheet, or else of the first visible one that is not empty."""
    if sheet is not None and not isinstance(sheet, str):
        raise DiceError(f"sheet must be the name of a worksheet, got {brief(sheet)}")
    require("python_calamine", "sheet")
    if data.startswith(b"PK"):
        limits.UNPACKED.check(_unpacked_size(data), "unpacking the workbook", _CUT_DOWN)
    answer = _ask_reader(data, sheet)
    if "error" in answer:
        raise _damaged(answer["error"])
    if "sheet" not in answer:
        if sheet is None:
            raise DiceError(f"no visible sheet has any cells; the sheets are {answer['names']}")
        raise DiceError(f"no sheet is named {brief(sheet)}; the sheets are {answer['names']}")
    subject = f"the sheet {brief(answer['sheet'])}, up to its last cell,"
    limits.CELLS.check(answer["size"], subject, _CUT_DOWN)
    if answer["others"]:
        warn(
            f"{path}: the sheet {brief(answer['sheet'])} is read, and not "
            f"{brief(answer['others'])[1:-1]}; sheet= or --worksheet picks one"
        )
    return rows_of_sheet(answer["rows"])


def _damaged(cause: object) -> DiceError:
    return DiceError(f"the workbook is damaged, is too large or has a password ({cause})")


def _unpacked_size(data: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _damaged(error) from None


def _ask_reader(data: bytes, sheet: str | None) -> dict[str, Any]:
    request = {"sheet": sheet, "cells": limits.CELLS.most, "bytes": limits.WORKBOOK_BYTES}
    script = Path(__file__).with_name("sheet_reader.py")
    try:
        done = subprocess.run(
            [sys.executable, "-P", script, json.dumps(request)],
            input=data,
            capture_output=True,
            timeout=limits.WORKBOOK_SECONDS,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
    except subprocess.TimeoutExpired:
        cause = f"the workbook takes more than {limits.WORKBOOK_SECONDS} seconds to read"
        raise LimitError(cause, _CUT_DOWN) from None
    if done.returncode != 0:
        cause = (
            f"the workbook does not fit into {limits.WORKBOOK_BYTES:,} bytes of memory, so it is "
            "damaged or has a cell very far out"
        )
        raise LimitError(cause, _CUT_DOWN)
    answer: dict[str, Any] = json.loads(done.stdout)
    return answer
