"""Import the optional dependencies, or say how to get them."""

import importlib
from typing import Any

from exactdice.errors import DiceError


class MissingExtra(DiceError, ImportError):
    """An optional dependency is not installed."""


def require(module: str, extra: str) -> Any:
    """Return the module, which the named extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0].replace("_", "-")
        raise MissingExtra(
            f"this needs {package}, from exactdice's '{extra}' extra: run pip install {package}"
        ) from None
