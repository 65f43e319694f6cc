"""Thresholds at which a small input takes the paths that are meant for large ones."""

import contextlib

import pytest

from exactdice.tuning import TUNING

NEVER = 10**18
OTHER_WAY = {
    "flint_gcd_terms": [0],
    "mpmath_bits": [0],
    "summed_tree_digits": [0],
    "array_moves": [0],
    "array_component": [0],
    "reduced_percent": [0, 100, 100],
    "lumped_width": [0],
    "lumping_rounds": [2, 100],
    "eliminated_nodes": [0, 2],
    "thin_front": [0],
    "sparse_pivot": [0, NEVER],
    "long_right_bits": [0],
    "inverse_rows": [1, 4],
    "reduced_bits": [0, 12],
    "array_width": [0],
    "run_bits": [0, 8],
    "shared_ends": [0],
    "guessed_class_nodes": [0],
    "lap_cuts": [1, NEVER],
    "lap_width": [NEVER],
    "written_bits": [0, 30],
    "written_solution_bits": [0],
    "written_nodes": [0],
    "long_ball_bits": [200],
    "long_weight_bits": [0, 30],
    "gth_steps": [0],
    "relative_bits": [0],
    "separate_nodes": [0, 2],
    "factored_front": [0],
    "panel_nodes": [0],
    "plain_iterations": [1],
    "exact_steps": [0],
    "array_roll_steps": [0],
    "exact_quantile_nodes": [0],
    "squared_float_nodes": [0],
    "unsquared_rolls": [0],
    "squared_exact_nodes": [0],
    "squared_ball_nodes": [0, NEVER, NEVER],
    "recurrence_bits": [0, NEVER],
    "written_after_moves": [0],
    "listed_stride": [0, NEVER],
    "layered_nodes": [0],
    "layered_fill": [0],
    "pruned_moves": [0],
    "batch_nodes": [1, 4],
    "sweeps": [0, 8],
    "uncontracted_nodes": [1],
    "stretch_bits": [0, 6],
    "hinted_nodes": [0],
    "batch_hands": [0, 20],
    "limb_hands": [0, 0, NEVER],
    "limb_bits": [60, NEVER],
    "rounded_share": [0, 0],
    "direct_terms": [0, 2],
    "far_term_bits": [0],
    "written_constant_degree": [0],
    "summed_harmonic_terms": [0],
    "exact_walk_rolls": [0],
    "walk_block": [1, 3],
    "field_degree": [0],
    "dense_kinds": [0],
    "recurrent_families": [0],
}


@contextlib.contextmanager
def tuned(**thresholds):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in thresholds.items():
            patch.setattr(TUNING, name, value)
        yield


def tuned_at_random(rng, **fixed):
    """Most thresholds go the other way; the rest stay, so that the paths meet in every mix."""
    share = rng.choice([0.5, 0.8, 1])
    drawn = {name: rng.choice(values) for name, values in OTHER_WAY.items() if rng.random() < share}
    return tuned(**(drawn | fixed))
