"""The peers' side of each benchmark, at their best settings."""

import random
import tempfile
import timeit
from collections import Counter
from fractions import Fraction
from pathlib import Path

import flint
import gmpy2

from exactdice import Choice, Die, Gain, Snake, Stop, Swap
from exactdice.arith.convert import fraction
from tests.benchmarks import chains, games, ours, protocols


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


def _drn(step, start, die):
    """Return the chain in Storm's DRN format. State 0 is the end, and state 1 the start."""
    states, numbers = [start], {start: 1}
    lines = ["state 0 [0] done", "\taction 0 [0]", "\t\t0 : 1"]
    for state in states:
        row, weights = Counter(), die(state) if callable(die) else die
        total = sum(weights.values())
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


def _checking(text, formula, offset=0):
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.drn")
        path.write_text(text + "\n")
        model = stormpy.build_model_from_drn[stormpy.Rational](str(path))
    [question] = stormpy.parse_properties(formula)

    def work():
        value = stormpy.model_checking(model, question, only_initial_states=True)[1]
        return fraction(gmpy2.mpq(str(getattr(value, "value", value))) - offset)

    return work


def storm(name, size):
    return _checking(_drn(*getattr(chains, name)(size)), 'R=? [F "done"]')


def storm_protocol(name, size):
    rows = protocols.table(name, size)
    lines = ["@type: DTMC", "@parameters", "", "@reward_models", ""]
    lines += ["@nr_states", f"{len(rows)}", "@nr_choices", f"{len(rows)}", "@model"]
    labels = {0: " won", 1: " init"}
    for state, row in enumerate(rows):
        lines += [f"state {state}{labels.get(state, '')}", "\taction 0"]
        lines += [f"\t\t{target} : {row[target]}" for target in sorted(row)]
    return _checking("\n".join(lines), 'P=? [F "won"]')


def storm_play(name, size):
    """Each roll and each choice is a state. Storm takes no losses, so the cards pay at the end."""
    rule, offset = getattr(games, name)(size), size * (name == "red_or_black")
    keys, numbers, lines, choices = [rule["start"]], {}, [], 1

    def line(action, moves, at):
        row, reward = Counter(), Fraction(0)
        for target, chance in moves:
            while isinstance(target, Gain):
                reward, target = reward + chance * target.amount * (not offset), target.then
            if isinstance(target, Stop):
                reward += chance * (at[1] - at[0] + offset if offset else target.outcome)
                row[0] += chance
                continue
            key = ("choice", target.at) if isinstance(target, Choice) else target
            if key not in numbers:
                keys.append(target)
                numbers[key] = len(keys)
            row[numbers[key]] += chance
        lines.append(f"\taction {action} [{reward}]")
        lines.extend(f"\t\t{target} : {row[target]}" for target in sorted(row))

    numbers[rule["start"]] = 1
    for number, key in enumerate(keys, 1):
        lines.append(f"state {number} [0]{' init' * (number == 1)}")
        if isinstance(key, Choice):
            actions = [[(target, 1)] for target in key.options(key.at).values()]
        else:
            die = rule.get("die", 6)
            die = Die(die(key) if callable(die) else die)
            actions = [[(rule["step"](key, face), chance) for face, chance in die.items()]]
        for action, moves in enumerate(actions):
            line(action, moves, getattr(key, "at", None))
        choices += len(actions)
    head = ["@type: MDP", "@parameters", "", "@reward_models", "score", "@nr_states"]
    head += [f"{len(keys) + 1}", "@nr_choices", f"{choices}", "@model"]
    text = "\n".join([*head, "state 0 [0] done", "\taction 0 [0]", "\t\t0 : 1", *lines])
    return _checking(text, f'R{"min" if rule.get("minimize") else "max"}=? [F "done"]', offset)


def bare_steps(name, size):
    """Only call the user's functions, and number the states and the choices in dicts."""
    if hasattr(games, name):
        step, start, faces = getattr(games, name)(size).values()
    else:
        step, start, faces = getattr(chains, name)(size)

    def plain():
        states, numbers = [start], {start: 0}
        for state in states:
            for face in faces:
                after = step(state, face)
                if after not in numbers and not isinstance(after, Stop):
                    numbers[after] = len(states)
                    states.append(after)
        return len(states)

    def with_choices():
        states, numbers, names = [start], {start: 0}, {}
        for state in states:
            targets = [step(state, face) for face in faces]
            for after in targets:
                if type(after) is Choice:
                    if after.at not in names:
                        names[after.at] = len(names)
                        targets += after.options(after.at).values()
                    continue
                after = after.then if type(after) is Swap else after
                if after not in numbers and not isinstance(after, Stop):
                    numbers[after] = len(states)
                    states.append(after)
        return len(states)

    return with_choices if hasattr(games, name) else plain


def float_mean(name, size):
    import numpy
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import spsolve

    step, start, weights = getattr(chains, name)(size)

    def work():
        states, numbers, rows, columns, values = [start], {start: 0}, [], [], []
        for row, state in enumerate(states):
            for face, weight in weights.items():
                if not isinstance(after := step(state, face), Stop):
                    if after not in numbers:
                        numbers[after] = len(states)
                        states.append(after)
                    rows.append(row)
                    columns.append(numbers[after])
                    values.append(weight)
        moves = csc_array((values, (rows, columns)), (len(states),) * 2) / sum(weights.values())
        means = spsolve(eye_array(len(states), format="csc") - moves, numpy.ones(len(states)))
        return f"{means[0]:.4f}"

    return work


def pool(count, sides, keep):
    import icepool

    return lambda: icepool.d(sides).highest(count, keep).mean()


def hands(sides, count):
    import icepool

    return lambda: len(icepool.d(sides).pool(count).expand())


def draws(ranks, copies, count):
    import icepool

    return lambda: len(icepool.Deck(dict.fromkeys(range(ranks), copies)).deal(count).expand())


def quantecon_process(size):
    """Policy iteration, in whichever of its two layouts is the quicker, after a run to warm up."""
    import numpy
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix, vstack

    transitions, rewards = games.random_process(size)
    actions = len(transitions)
    dense = numpy.stack([matrix.toarray() for matrix in transitions], axis=1)
    by_state = numpy.arange(size * actions).reshape(actions, size).T.ravel()
    sparse = csr_matrix(vstack(transitions))[by_state]
    pairs = numpy.repeat(range(size), actions), numpy.tile(range(actions), size)

    def solving(*arguments):
        def work():
            result = DiscreteDP(*arguments).solve("policy_iteration")
            return f"{result.v[0]:.6f}", result.sigma.tolist()

        return work

    layouts = [solving(rewards, dense, 0.99), solving(rewards.ravel(), sparse, 0.99, *pairs)]
    return min(layouts, key=lambda work: min(timeit.repeat(work, number=1, repeat=2)))


def fldr_sampling():
    from fldr import fldr_preprocess_int, fldr_sample

    random.seed(1)
    table = fldr_preprocess_int(ours.WEIGHTS)
    return lambda: len({fldr_sample(table) for _ in range(ours.SAMPLES)})
