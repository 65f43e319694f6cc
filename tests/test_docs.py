"""Every example in the manual and in the docstrings runs, and prints what it shows."""

import contextlib
import doctest
import importlib
import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import exactdice
from exactdice import limits
from exactdice.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts).replace("proofs.", "exactdice.proofs.")
    for folder in ("exactdice", "proofs")
    for path in ROOT.glob(f"{folder}/**/*.py")
    if ">>>" in path.read_text("utf-8")
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.usefixtures("short_trials")
@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    result = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert result.attempted and not result.failed


@pytest.mark.usefixtures("short_trials")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "pycon")], ids=lambda p: p.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    test = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert result.attempted and not result.failed


def printed_by(command):
    """Return both streams of a command line. Only one with a pipe or a file needs a shell."""
    if command.startswith("exactdice ") and not re.search(r"[|<>]", command):
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            main(shlex.split(command)[1:])
        return output.getvalue()
    define = f'exactdice() {{ "{sys.executable}" -m exactdice "$@"; }}; '
    result = subprocess.run(
        ["bash", "-c", f"{define}{{ {command}; }} 2>&1"],
        env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    return result.stdout


@pytest.mark.usefixtures("short_trials")
@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_command_examples(page, tmp_path, monkeypatch):
    """A line of three dots stands for lines that are left out."""
    monkeypatch.chdir(tmp_path)
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.partition("\n")
        output = printed_by(command)
        pattern = ".*".join(map(re.escape, re.split(r"^\.\.\.$\n?", shown.strip(), flags=re.M)))
        assert re.fullmatch(pattern, output.strip(), re.S), f"{command}\n{output}"


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(page):
    dead = []
    for link in re.findall(r"\]\(([\w./-]*(?:\.md|\.png)?(?:#[\w-]+)?)\)", page.read_text("utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            dead.append(link)
    return dead


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert dead_links(page) == []


def test_a_dead_page_and_a_dead_anchor_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `until` rules\n[a](page.md#the-until-rules) [b](#rules) [c](gone.md)")
    assert dead_links(page) == ["#rules", "gone.md"]


@pytest.mark.parametrize("name", ["architecture.md", "methods.md"])
def test_the_files_that_a_page_names_exist(name):
    files = re.findall(r"`(\w+/[\w/]+\.py)`", (ROOT / "docs" / name).read_text("utf-8"))
    assert files
    for file in files:
        assert (ROOT / file).exists() or (ROOT / "exactdice" / file).exists(), file


def test_the_limits_page_states_every_limit():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and not isinstance(value, str):
            assert re.search(rf"\| {getattr(value, 'most', value):,}\b.*`{name}`", page), name


def test_the_reference_names_all_that_is_public():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    for name in exactdice.__all__:
        public = getattr(exactdice, name)
        own = vars(public) if isinstance(public, type) else getattr(public, "__all__", [])
        for word in [name, *(member for member in own if not member.startswith("_"))]:
            assert re.search(rf"[`.]{word}\b", page), word


def public_functions():
    """Yield the name and the object of each public class, function, method and property."""
    exported = [getattr(exactdice, name) for name in exactdice.__all__ if name != "until"]
    for module in (exactdice.until, importlib.import_module("exactdice.proofs")):
        exported += [getattr(module, name) for name in module.__all__]
    for public in exported:
        yield public.__name__, public
        if isinstance(public, type):
            for name in vars(public):
                member = getattr(public, name)
                if name[0] != "_" and (callable(member) or isinstance(member, property)):
                    yield f"{public.__name__}.{name}", member


def test_all_that_is_public_has_an_example():
    assert [
        name for name, public in public_functions() if ">>>" not in (public.__doc__ or "")
    ] == []
