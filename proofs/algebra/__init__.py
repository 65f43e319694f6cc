"""Proofs of a user's own claims: `identity`, `geometric` and `induction`.

A claim is proved by exact rewriting to a normal form, and is tried in many cases besides, which
may refute it. Read `search` first, which leads from a claim to its verdict, and then `normal_form`,
on which every proof rests.

    The claims          identity, induction
    Proving             normal_form, signs, special_functions, constants, assumptions
    Proving sums        finite_sums, harmonic_sums, zeilberger, creative_telescoping
    Proving series      series, exponential_series
    Trying cases        counterexamples, boundaries, evaluation, substitution
    Balls for a case    balls, series_enclosure, quadrature
    A user's step       step_function, branch_detection
    Bounds on the work  budget, sizes
"""
