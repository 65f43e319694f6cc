"""A script that `workbooks` runs. A workbook comes on standard input, and a sheet leaves as JSON.

It imports nothing of exactdice, so that it starts quickly.
"""

import io
import json
import sys
from typing import Any


def main() -> None:
    """Answer the request in the first argument."""
    request = json.loads(sys.argv[1])
    if sys.platform == "linux":  # other systems do not hold a process to such a limit
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or soft > request["bytes"]:
            resource.setrlimit(resource.RLIMIT_AS, (request["bytes"], hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        answer = _sheet(sys.stdin.buffer.read(), request["sheet"], request["cells"])
    except MemoryError:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        answer = {"error": str(error)[:200]}
    sys.stdout.write(json.dumps(answer))


def _sheet(data: bytes, name: str | None, most_cells: int) -> dict[str, Any]:
    import python_calamine

    workbook = python_calamine.load_workbook(io.BytesIO(data))
    candidates = []
    for about in workbook.sheets_metadata:
        is_visible = about.visible == python_calamine.SheetVisibleEnum.Visible
        is_asked_for = about.name == name or (name is None and is_visible)
        if is_asked_for and about.typ == python_calamine.SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.start is not None or name is not None:
                candidates.append(sheet)
    if not candidates:
        return {"names": workbook.sheet_names}

    sheet, *others = candidates
    size = sheet.height * sheet.width
    first_row, _ = sheet.start or (0, 0)
    rows = []
    if size <= most_cells:
        for line, cells in enumerate(sheet.to_python(), first_row + 1):
            if cells.count("") < len(cells):
                rows.append((line, list(map(_text, cells))))
    return {
        "sheet": sheet.name,
        "others": [other.name for other in others],
        "size": size,
        "rows": rows,
    }


def _text(cell: object) -> str:
    """Return a cell as a CSV file would have it. A float has all the figures that it prints."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell)


if __name__ == "__main__":
    main()
