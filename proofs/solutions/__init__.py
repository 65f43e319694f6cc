"""Proofs of the answers for a user's own game: `solution`.

The library's solvers only propose values. `exactdice.proofs.checker` holds them to the equations of
the explored rule, and the modules here write down what it found. Read `solution` first.

    For a Game        chain_proof, first_step_analysis, first_step_text, lumping, groupings
    For a BestPlay    policy_proof, policy_bounds, game_graph, bellman_text
    For both          equation_text, names
"""
