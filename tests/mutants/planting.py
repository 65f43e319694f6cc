"""Change one operator or whole number of the package, in a child process."""

import ast
import gc
import importlib
import multiprocessing
import os
import resource
import types
from pathlib import Path

import exactdice

ROOT = Path(exactdice.__file__).parent
SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
MOST_BYTES = 4 * 2**30


def places(tree):
    """Return the nodes that can be changed, in the bodies of functions."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    nodes = {id(n): n for f in functions for line in f.body for n in ast.walk(line)}.values()
    return [
        node
        for node in nodes
        if type(getattr(node, "op", None) or getattr(node, "ops", [None])[0]) in SWAPS
        or (isinstance(node, ast.Constant) and type(node.value) is int)
    ]


def plant(name, index):
    """Put the changed code into the functions that are loaded."""
    importlib.import_module("exactdice." + name.removesuffix(".py").replace("/", "."))
    path = ROOT / name
    tree = ast.parse(path.read_text("utf-8"))
    node = places(tree)[index]
    if isinstance(node, ast.Constant):
        node.value += 1
    elif isinstance(node, ast.Compare):
        node.ops[0] = SWAPS[type(node.ops[0])]()
    else:
        node.op = SWAPS[type(node.op)]()
    codes = [compile(tree, str(path), "exec")]
    for code in codes:
        codes += [x for x in code.co_consts if isinstance(x, types.CodeType)]
    changed = {(code.co_qualname, code.co_firstlineno): code for code in codes}
    for function in gc.get_objects():
        if type(function) is types.FunctionType and function.__code__.co_filename == str(path):
            own = function.__code__
            function.__code__ = changed[own.co_qualname, own.co_firstlineno]


def forked(mutant, work, *arguments, seconds):
    """Return the result of the work in a child with this mutant; None if it raises or hangs."""
    here, there = multiprocessing.Pipe()

    def run():
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        if mutant:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            plant(*mutant)
        try:
            there.send(work(*arguments))
        except Exception:
            there.send(None)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    result = here.recv() if here.poll(seconds) else None
    child.kill()
    child.join()
    return result
