"""Proofs of the answers for a user's own game: `solution`.

The library's solvers only propose values. `exactdice.proofs.checker` holds them to the equations of
the explored rule, and the modules here write down what it found. Read `solution` first, and then
`chain_proof`.
"""
