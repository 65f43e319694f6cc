"""Prove a formula for all games of a `Family` at once, by first-step analysis in a symbol n.

1. Small games are solved from every state. Their states suggest a domain, cut out by linear
   inequalities, and their values suggest a formula V(n, state).
2. The rule is run on symbols. That splits the domain into cases, in each of which the moves are
   formulas. The cases are compared with the real rule on plain integers.
3. In each case, the first-step equation for V must be an identity.

The guesses of 1 need not be right: only 2 and 3 are trusted. Read `proof` first.

    The public class        family, attempts, rule
    The guesses             small_games, modes, value_functions
    Reading the rule        symbolic, reading, comparison
    The proof               proof, quantities, face_sums, identities, inequalities
    Its text                working, writing
"""
