"""The root of an equation in one unknown, and the maximum of a rational function.

| Module | Its job |
|---|---|
| `equation`, `maximum` | `solve` and `maximize` |
| `arguments` | The range and the expression, checked; numbers in messages |
| `rational_form` | An expression as a quotient of polynomials, and where it is undefined |
| `polynomial_roots` | The roots of a polynomial in a range, by Descartes' rule of signs |
| `intervals`, `subdivision` | The roots of any other expression, by interval arithmetic |
| `sign_change` | A place between two opposite signs, as a Real |
| `user_function` | The signs of a Python function |
"""

from exactdice.solving.equation import solve
from exactdice.solving.maximum import maximize

__all__ = ["maximize", "solve"]
