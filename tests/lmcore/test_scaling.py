"""The law against worked figures and a plain search, and its fit against known laws and published runs."""

import csv
import math
from itertools import product

import numpy as np
import pytest
from scipy.optimize import least_squares

from lmcore.scaling import CHINCHILLA, CHINCHILLA_REFIT, Law, fit_law, training_compute

from support import real_data, source_of

SIZES, TOKENS = np.array(list(product([1e7, 4e7, 2e8, 1e9], [2e8, 1e9, 6e9, 3e10]))).T
LOSSES = CHINCHILLA.loss(SIZES, TOKENS)


def test_chinchilla_beats_gopher_at_about_the_same_cost():
    assert CHINCHILLA.loss([280e9, 70e9], [300e9, 1.4e12]) == pytest.approx([1.993, 1.937], abs=5e-4)
    assert training_compute([280e9, 70e9], [300e9, 1.4e12]) == pytest.approx([5.04e23, 5.88e23])


def test_whole_numbers_do_not_overflow():
    assert training_compute(np.array([70 * 10**9]), 14 * 10**11) == pytest.approx([5.88e23])


def test_an_infinite_size_or_text_takes_its_term_away():
    law = Law(2, 10, 0.5, 40, 0.5)
    assert law.loss([[100], [math.inf]], [400, math.inf]).tolist() == [[5, 3], [4, 2]]


@pytest.mark.parametrize(("law", "ratio"), [(CHINCHILLA, 93), (CHINCHILLA_REFIT, 18)])
def test_only_the_refit_asks_for_about_twenty_tokens_a_parameter(law, ratio):
    parameters, tokens = law.best_split(5.88e23)
    assert round(tokens / parameters) == ratio


@pytest.mark.parametrize("law", [CHINCHILLA, CHINCHILLA_REFIT, Law(0, 3, 0.9, 700, 0.2)])
@pytest.mark.parametrize("compute", [1e12, 3e19, 1e26])
def test_the_best_split_is_the_one_that_a_search_finds(law, compute):
    sizes = np.geomspace(1e-2, 1e14, 100_000)
    found = sizes[law.loss(sizes, compute / 6 / sizes).argmin()]
    assert law.best_split(compute) == pytest.approx((found, compute / 6 / found), rel=1e-3)


@pytest.mark.parametrize(
    ("law", "options"),
    [
        (CHINCHILLA, {}),
        (CHINCHILLA_REFIT, {}),
        (CHINCHILLA, {"floor": 1.69}),
        (Law(0, 30, 0.2, 900, 0.4), {"floor": 0}),
        (Law(1.5, 100, 0.25, 200, 0.25), {"tied": True}),
    ],
)
def test_a_fit_recovers_the_law_that_made_the_runs(law, options):
    assert fit_law(SIZES, TOKENS, law.loss(SIZES, TOKENS), **options) == pytest.approx(law, rel=1e-3)


def test_a_given_floor_and_tied_exponents_are_kept_even_when_they_are_wrong():
    law = fit_law(SIZES, TOKENS, LOSSES, floor=1.0, tied=True)
    assert law.floor == 1.0 and law.size_exponent == law.data_exponent


@pytest.mark.parametrize("seed", range(3))
def test_no_nudge_improves_a_fit_to_noisy_runs(seed):
    noisy = LOSSES * np.random.default_rng(seed).lognormal(0, 0.005, LOSSES.shape)

    def misfit(law):
        return np.sum(np.log(Law(*law).loss(SIZES, TOKENS) / noisy) ** 2)

    law = fit_law(SIZES, TOKENS, noisy)
    nudged = np.array(law) * (1 + 1e-3 * np.vstack([np.eye(5), -np.eye(5)]))
    assert misfit(law) < min(map(misfit, [CHINCHILLA, *nudged]))


@pytest.mark.parametrize("seed", range(12))
def test_a_fit_is_as_close_as_scipys_even_where_the_floor_presses_against_zero(seed):
    rng = np.random.default_rng(seed)
    law = Law(seed % 2, 30, 0.2, 900, 0.35)
    noisy = law.loss(SIZES, TOKENS) * rng.lognormal(0, 0.02, SIZES.shape)

    def errors(constants):
        return np.log(Law(*constants).loss(SIZES, TOKENS) / noisy)

    best, ours = least_squares(errors, law, bounds=(0, np.inf), x_scale="jac"), fit_law(SIZES, TOKENS, noisy)
    assert min(ours) >= 0 and np.sum(errors(ours) ** 2) / 2 == pytest.approx(best.cost, rel=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CHINCHILLA.loss(0, 1e9), "parameters must be above 0, not 0"),
        (lambda: CHINCHILLA.loss(1e9, [1e9, math.nan]), "tokens must be above 0, not nan"),
        (lambda: training_compute(-1, 5), "parameters must be above 0, not -1"),
        (lambda: CHINCHILLA.best_split(0), "compute must be finite and above 0"),
        (lambda: CHINCHILLA.best_split(math.inf), "compute must be finite and above 0"),
        (lambda: Law(2, 10, -0.5, 40, 0.5).best_split(1e9), "scales and exponents must be above 0"),
        (lambda: fit_law(SIZES, TOKENS, LOSSES[1:]), "one entry a run"),
        (lambda: fit_law(SIZES, TOKENS, [math.inf, *LOSSES[1:]]), "diverged"),
        (lambda: fit_law([], [], []), "at least 5 different runs"),
        (lambda: fit_law(SIZES[:8], TOKENS[:8], LOSSES[:8]), "3 sizes of model"),
        (lambda: fit_law(TOKENS + SIZES, 20 * (TOKENS + SIZES), LOSSES), "change in step"),
        (lambda: fit_law(SIZES, TOKENS, LOSSES, floor=3), "below the lowest loss"),
    ],
)
def test_what_has_no_answer_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def published_runs(collection):
    """Parameters, tokens and loss of each run of Gadre and others (2024), with the largest model last."""
    with real_data("scaling/runs.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["dataset"] == collection]
    return np.array(sorted([float(row[name]) for name in ("params", "tokens", "c4_val_loss")] for row in rows))


def forecast_error(runs, tied):
    smaller, (parameters, tokens, loss) = runs[:-1], runs[-1]
    assert smaller[:, 0].max() < parameters / 4
    return fit_law(*smaller.T, tied=tied).loss(parameters, tokens) / loss - 1


@pytest.mark.parametrize("collection", ["rpj", "rw_original"])
def test_the_smaller_published_runs_foretell_the_largest_to_within_one_per_cent(collection):
    assert abs(forecast_error(published_runs(collection), tied=True)) < 0.01


@pytest.mark.parametrize(
    ("collection", "name"), [("c4_original", "C4"), ("rpj", "RedPajama"), ("rw_original", "RefinedWeb")]
)
def test_the_lesson_states_every_error_on_the_published_runs_good_or_bad(collection, name):
    runs, lesson = published_runs(collection), source_of("15-language-models/7-scaling")
    errors = forecast_error(runs, False), forecast_error(runs, True), runs[:-1, 2].min() / runs[-1, 2] - 1
    cells = " | ".join(f"{error:+.1%}" for error in errors).replace("-", "−")
    assert f"| {name} | {len(runs) - 1} | {cells} |" in lesson
    assert f"from {runs[0, 0] / 1e6:.0f} million to {runs[-1, 0] / 1e9:.1f} billion parameters" in lesson
    assert f"up to {runs[-2, 0] / 1e9:.1f} billion" in lesson and f"its {runs[-1, 1] / 1e9:.0f} billion" in lesson
