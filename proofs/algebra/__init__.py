"""Proofs of a user's own claims: `identity`, `geometric` and `induction`.

A claim is proved by exact rewriting to a normal form, and is tried in many cases besides, which
may refute it. Read `search` first, which leads from a claim to its verdict, and then `normal_form`,
on which every proof rests.
"""
