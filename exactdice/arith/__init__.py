"""Exact arithmetic that knows nothing of dice. Read `types` first.

`inputs` reads the numbers that users pass, and `convert` moves them between libraries.
`recurrence` and the modules that it imports work on linear recurrences. The rest are small tools.
"""
