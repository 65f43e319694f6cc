"""The sizes at which one method takes over from another.

They decide how fast an answer comes, or whether it comes within the limits, and never its value.
They may decide its form, as a fraction or a Real, and which of two equally good options a policy
takes. Tests set them, so that a small input can take any path. So read them where they are used, as
`TUNING.name`.
"""

from dataclasses import dataclass


@dataclass(slots=True, eq=False, repr=False)  # those would slow the start of every command
class Tuning:
    """The thresholds of chains, best play and waits, between methods with the same answer."""

    # Arithmetic
    flint_gcd_terms: int = 100  # from so many, FLINT tells whether a quotient is in lowest terms
    mpmath_bits: int = 20_000  # up to so many, pi and e come from mpmath and not from Arb
    summed_tree_digits: int = 20_000  # up to so many, a scheme's chances are added up by levels

    # Graphs
    array_moves: int = 3_000  # above so many moves, or nodes, numpy and scipy beat plain loops
    array_component: int = 200  # nodes of a component, above which it is cut out by arrays

    # Reducing a model
    reduced_percent: int = 80  # of the nodes, up to which a smaller model is worth making
    lumped_width: int = 20  # nodes on an average level, from which finding equal rows pays
    lumping_rounds: int = 2_000  # after so many on a cycle, its nodes are taken to differ

    # Exact solutions
    eliminated_nodes: int = 1_500  # up to so many, a component is eliminated and not lifted
    thin_front: int = 12  # nodes at one distance, up to which a larger one is eliminated too
    sparse_pivot: int = 2  # entries for each row left, up to which a pivot beats the dense solver
    long_right_bits: int = 4096  # of a right side, from which rows of the inverse are quicker
    inverse_rows: int = 4  # up to so many such rows are worked out
    reduced_bits: int = 2048  # of a denominator, below which a quotient is kept in lowest terms
    array_width: int = 25  # nodes on an average level, above which it is solved on arrays
    run_bits: int = 400  # of their pivots, up to which thin levels are solved as one
    shared_ends: int = 30  # up to so many, all starts share one solution for each end
    guessed_class_nodes: int = 500  # with more, a short stationary law is guessed, or laps tried
    lap_cuts: int = 40  # up to so many nodes may be cut to break the cycles of a lap
    lap_width: int = 2  # nodes for each step of its longest path, up to which a class is a lap

    # Solutions in floats
    written_bits: int = 10_000  # a certified answer is the exact fraction, if that has fewer
    written_solution_bits: int = 10**7  # and if those of all nodes together have fewer
    written_nodes: int = 10_000  # with more, their length is not even estimated
    long_ball_bits: int = 8_000  # from so many, a ball comes from the fraction, if that is shorter
    long_weight_bits: int = 256  # of a pivot, above which only the leading bits of weights count
    gth_steps: int = 10**7  # so many are spent on elimination where floats fail on short weights
    relative_bits: int = 512  # from so many, an entry that may still be 0 calls for elimination
    separate_nodes: int = 300  # a component with more is ordered and factored by itself
    factored_front: int = 3_000  # a front of more nodes would fill the factors with its square
    panel_nodes: int = 20_000  # from so many, dense panels in the factors repay their cost
    plain_iterations: int = 50  # of BiCGSTAB, before it gets a preconditioner

    # Following a play roll by roll
    exact_steps: int = 10**6  # so many are done in whole numbers before arrays are used
    array_roll_steps: int = 300  # what one roll on arrays costs, however few its moves
    exact_quantile_nodes: int = 300  # with more, floats search for a quantile
    squared_float_nodes: int = 2_000  # up to so many, that search squares the matrix
    unsquared_rolls: int = 100  # it makes at least so many rolls first
    squared_exact_nodes: int = 300  # up to so many, `after` reaches a far roll by squaring
    squared_ball_nodes: int = 300  # up to so many, a certified tail may be reached by squaring
    recurrence_bits: int = 10**8  # in the terms behind a recurrence, from which squaring wins
    written_after_moves: int = 10**5  # rolls times moves, up to which certified `after` is exact
    listed_stride: int = 50  # strides in one reward, above which a finite total is listed
    layered_nodes: int = 30  # with more, a total goes layer by layer if its chain would be dense
    layered_fill: int = 3  # which shows by so many products for each move

    # Best play
    pruned_moves: int = 4_000  # with more, floats rule options out first
    batch_nodes: int = 6_000  # so many are weighed together
    sweeps: int = 200  # of value iteration, before policy iteration takes over
    uncontracted_nodes: int = 12  # up to so many, a component is solved as soon as contracted
    stretch_bits: int = 1_000  # of the totals of a stretch of rolls, up to which it is made one
    hinted_nodes: int = 50  # up to so many, a component is first tried with the floats' policy

    # Turns
    batch_hands: int = 32_000  # so many hands, of as many turns as that takes, go together
    limb_hands: int = 1_000  # from so many in a batch, limbs of int64 beat Python's integers
    limb_bits: int = 1_200  # as long as the numbers have no more than so many
    rounded_share: int = 3  # rounding pays for digits up to 1/this of the length of the fractions

    # Waits and walks
    direct_terms: int = 300  # up to this n, adding terms is quicker than finding a recurrence
    far_term_bits: int = 16  # from so long an n on, a recurrence's largest rate may be enough
    written_constant_degree: int = 40  # up to this, a tail's constant is a polynomial in its rate
    summed_harmonic_terms: int = 10**5  # up to so many, a certified harmonic number is exact
    exact_walk_rolls: int = 400  # up to so many, a walk's exact chance is at hand
    walk_block: int = 256  # rolls that the mass far from the wall makes in one product
    field_degree: int = 70  # up to this, a walk's answers are algebraic numbers
    dense_kinds: int = 40  # up to so many, Newton's steps for extinction are solved in balls
    recurrent_families: int = 100  # up to so many, a population that cannot grow has a recurrence


TUNING = Tuning()
