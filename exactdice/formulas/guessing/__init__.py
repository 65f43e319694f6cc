"""Guess a formula from exact values. Nothing here calls the user's function, or proves anything.

Every guess is a linear relation with more equations than unknowns. Read `relations` first, then
`quotients`, then `sequences`.

    The linear algebra      relations, quotients
    One whole parameter     sequences, shapes, rates, recurrences, hypergeometric, cases
    Several parameters      several, products
    The shortest writing    tidying
"""
