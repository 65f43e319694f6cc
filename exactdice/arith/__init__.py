"""Exact arithmetic that knows nothing of dice. Read `types` first.

`inputs` reads the numbers that users pass, and `computed_floats` their rounded chances.
`convert` moves numbers between libraries.
`recurrence` and the modules that it imports work on linear recurrences. The rest are small tools.
"""
