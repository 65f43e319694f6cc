"""The library's own claims, which `exactdice prove` checks.

Each public function of the modules that `index` lists is one claim. Its one argument is what it
claims, so that a wrong version can be tried. A claim calls the library's formulas on symbols, and
`cross_checks` compares the library's fast paths with plain fractions, so a bug in either fails a
proof. Read `index` first, and then `geometric_sums`.
"""
