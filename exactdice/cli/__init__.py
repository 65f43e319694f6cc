"""The command line: arguments in, tables out."""

from exactdice.cli.app import main

__all__ = ["main"]
