"""The peers' side of each benchmark, at their best settings."""

import random
import tempfile
from collections import Counter
from pathlib import Path

import flint
import gmpy2

from exactdice import Snake, Stop
from exactdice.arith.convert import fraction
from tests.benchmarks import chains, ours


def _reduced(top, bottom):
    return fraction(gmpy2.mpq(int(top), int(bottom)))


def _snake(sides):
    """Return sides * M, and sides * v as a column."""
    rows = (Snake(sides).matrix() * sides).tolist()
    start = [[int(place < sides)] for place in range(len(rows))]
    return flint.fmpz_mat([list(map(int, row)) for row in rows]), flint.fmpz_mat(start)


def _cdf(waiting, sides, n):
    whole = gmpy2.mpz(sides) ** (n + 1)
    return _reduced(whole - int(waiting), whole)


def sympy_formula(sides, n):
    import sympy

    matrix = Snake(sides).matrix()
    unit = sympy.eye(matrix.rows)
    start = sympy.Matrix([sympy.Rational(place < sides, sides) for place in range(matrix.rows)])
    return lambda: fraction(((unit - matrix**n) * ((unit - matrix).inv() * start))[0])


def matrix_power(sides, n):
    matrix, start = _snake(sides)
    return lambda: _cdf(sum((matrix**n * start).entries()), sides, n)


def polynomial_power(sides, n):
    matrix, start = _snake(sides)

    def work():
        modulus, power, vector, waiting = matrix.charpoly(), flint.fmpz_poly([1]), start, 0
        for bit in f"{n:b}":
            power = (power * power).left_shift(int(bit)) % modulus
        for c in power.coeffs():
            waiting += c * sum(vector.entries())
            vector = matrix * vector
        return _cdf(waiting, sides, n)

    return work


def horner_mean(sides):
    def work():
        top = bottom = gmpy2.mpz(1)
        for factor in range(1, sides + 1):
            bottom *= sides
            top = bottom + factor * top
        return _reduced(top, bottom)

    return work


def _base_6(mantissa, exponent, count):
    return (gmpy2.mpz(mantissa) * gmpy2.mpz(3) ** count >> -exponent - count).digits(6).zfill(count)


def mpmath_digits(number, count):
    import mpmath

    def work():
        with mpmath.workprec(count * 2585 // 1000 + 64):
            value = 1 / {"1/pi": mpmath.pi, "1/e": mpmath.e}[number]
            return _base_6(value.man, value.exp, count)

    return work


def arb_digits(count):
    def work():
        flint.ctx.threads, flint.ctx.prec = 1, count * 2585 // 1000 + 64
        return _base_6(*map(int, (1 / flint.arb.pi()).mid().man_exp()), count)

    return work


def _drn(step, start, weights):
    """Return the chain in Storm's DRN format. State 0 is the end, and state 1 the start."""
    states, numbers, total = [start], {start: 1}, sum(weights.values())
    lines = ["state 0 [0] done", "\taction 0 [0]", "\t\t0 : 1"]
    for state in states:
        row = Counter()
        for face, weight in weights.items():
            after = step(state, face)
            if not isinstance(after, Stop) and after not in numbers:
                states.append(after)
                numbers[after] = len(states)
            row[numbers.get(after, 0)] += weight
        lines += [f"state {numbers[state]} [1]{' init' * (state == start)}", "\taction 0 [0]"]
        lines += [f"\t\t{target} : {row[target]}/{total}" for target in sorted(row)]
    size = len(states) + 1
    head = ["@type: DTMC", "@parameters", "", "@reward_models", "rolls"]
    return "\n".join([*head, "@nr_states", f"{size}", "@nr_choices", f"{size}", "@model", *lines])


def storm(name, size):
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.drn")
        path.write_text(_drn(*getattr(chains, name)(size)) + "\n")
        model = stormpy.build_model_from_drn[stormpy.Rational](str(path))
    [question] = stormpy.parse_properties('R=? [F "done"]')

    def work():
        mean = stormpy.model_checking(model, question, only_initial_states=True)[1]
        return fraction(gmpy2.mpq(str(getattr(mean, "value", mean))))

    return work


def fldr_sampling():
    from fldr import fldr_preprocess_int, fldr_sample

    random.seed(1)
    table = fldr_preprocess_int(ours.WEIGHTS)
    return lambda: len({fldr_sample(table) for _ in range(ours.SAMPLES)})
