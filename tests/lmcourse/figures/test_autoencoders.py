"""Each reading that chapter 12 takes from a figure."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from lmcore.autoencoders import VAE, gaussian_kl
from lmcore.layers import Linear
from lmcore.quantisers import ResidualQuantiser, k_means, nearest
from lmcourse.figures.generative import autoencoders as figures
from lmcourse.figures.svg import BLUE, ORANGE

from support import TASKS, words_in

READINGS = [
    (figures.bottleneck, {"width": 0}, "all ten 6.30"),
    (figures.bottleneck, {"width": 2}, "all ten 3.49"),
    (figures.bottleneck, {"width": 8}, "all ten 0.12"),
    (figures.bottleneck, {"width": 9}, "all ten 0.00"),
    (figures.density, {}, "density at 0 0.40 shaded area 0.08"),
    (figures.density, {"reach": 1}, "shaded area 0.68"),
    (figures.density, {"reach": 1, "spread": 0.2}, "density at 0 1.99"),
    (figures.cloud_price, {"spread": 0.5}, "KL 0.818"),
    (figures.cloud_price, {"mean": 0}, "KL 0.000"),
    (figures.cloud_price, {"mean": 0, "spread": 0.25}, "KL 0.918"),
    (figures.bound, {"share": 0.5}, "reconstruction 1.060 KL 0.000 loss 1.060"),
    (figures.bound, {"share": 1}, "reconstruction 0.511 KL 0.693 loss 1.204"),
    (figures.bound, {"share": 0.75}, "reconstruction 0.785 KL 0.131 loss 0.916 gap 0.000"),
    (figures.latent_walk, {}, "mean KL 3.1"),
    (figures.latent_walk, {}, "1 at 0.1, 2.0;"),
    (figures.latent_walk, {}, "7 at 0.1, 0.8;"),
    (figures.latent_walk, {"across": 0.1, "up": 0.8}, "most like 7"),
    (figures.latent_walk, {"across": 0.1, "up": 2}, "most like 1"),
    (figures.latent_walk, {"beta": 0.05}, "mean KL 7.9"),
    (figures.latent_walk, {"beta": 20}, "mean KL 0.0 mean error 6.3"),
    (figures.codebook_rounds, {}, "mean error 2.09"),
    (figures.codebook_rounds, {"rounds": 3}, "mean error 0.36"),
    (figures.codebook_rounds, {"rounds": 8, "start": 1}, "mean error 1.29"),
    (figures.bit_rate, {"codebooks": 3}, "second 6,000 lost 22.6%"),
    (figures.bit_rate, {"entries": 64}, "second 6,000 lost 13.0%"),
    (figures.bit_rate, {"codebooks": 6, "entries": 16}, "stored 96 possible sums 16,777,216"),
]


@pytest.mark.parametrize(("figure", "settings", "reading"), READINGS)
def test_it_must_read(figure, settings, reading):
    assert reading in words_in(figure(**settings))


def test_the_gap_is_above_zero_for_every_encoder_but_the_posterior():
    for step in set(range(21)) - {15}:
        assert float(re.search(r"gap (\S+)", words_in(figures.bound(share=step / 20)))[1]) > 0


@pytest.mark.parametrize(
    ("figure", "settings"), [(figures.latent_walk, {"beta": 20}), (figures.cloud_price, {"mean": 0, "spread": 1})]
)
def test_the_priors_dashes_show_on_top_of_posteriors_that_equal_it(figure, settings):
    *_, chart = ElementTree.fromstring(figure(**settings)).iterfind(".//{*}svg")
    *posteriors, prior = chart.iterfind("{*}path")
    assert {line.get("stroke") for line in posteriors} == {BLUE}
    assert (prior.get("stroke"), prior.get("stroke-dasharray")) == (ORANGE, "7 3")
    assert float(prior.get("stroke-width")) >= max(float(line.get("stroke-width")) for line in posteriors)


def clouds(beta):
    means, log_variances = figures._printed_vae(beta).encode(figures._DIGITS)
    return means.value, np.exp(log_variances.value / 2)


def test_the_eights_cloud_overlaps_those_of_zero_and_nine():
    means, spreads = clouds(1)
    places = np.stack(np.meshgrid(*[np.linspace(-3, 3, 121)] * 2), axis=-1).reshape(-1, 1, 2)
    inside = np.linalg.norm((places - means) / spreads, axis=-1) < 2
    assert np.flatnonzero(inside[inside[:, 8]].any(axis=0)).tolist() == [0, 8, 9]


def test_a_small_beta_makes_islands_and_a_large_one_a_single_picture():
    (far, small), (near, large) = clouds(0.05), clouds(1)
    assert small.mean() < large.mean() / 3 and far.std() > 1.3 * near.std()
    decoded = figures._printed_vae(20).sample(200, np.random.default_rng(0))
    assert np.abs(decoded - figures._DIGITS.mean(axis=0)).max() < 0.1


@pytest.mark.parametrize(("start", "rounds", "most_in_a_clump"), [(2, 3, 1), (1, 100, 2)])
def test_a_bad_start_leaves_two_entries_in_one_clump(start, rounds, most_in_a_clump):
    codes = figures._clumps()
    codebook = k_means(codes, 4, np.random.default_rng(start), rounds)
    assert np.bincount(nearest(codebook, codes.reshape(4, 25, 2).mean(axis=1))).max() == most_in_a_clump


def test_the_price_runs_on_the_learners_kl():
    namespace = {"np": np}
    exec(TASKS["vae-kl"].solution, namespace)
    shown = words_in(figures.cloud_price(using=namespace["kl_from_prior"], spread=0.5))
    assert "Drawn with your function." in shown and "KL 0.818" in shown


@pytest.mark.parametrize(("pictures", "width"), [(128, 8), (1, 2)])
def test_the_vae_is_drawn_with_the_shapes_of_its_arrays(pictures, width):
    vae, x = VAE([64, 128, width], np.random.default_rng(0)), np.zeros((pictures, 64))
    mean, log_variance = vae.encode(x)
    arrays = {"pictures x": x, "encoder": vae.encoder(x), "μ and ln σ², each": mean, "decoder": vae(x)}
    shown = words_in(figures.vae_shapes(pictures=pictures, width=width))
    for name, array in (arrays | {"KL": gaussian_kl(mean, log_variance)}).items():
        assert f"{name} {array.shape}" in shown


@pytest.mark.parametrize("codebooks", [1, 8])
def test_the_codec_is_drawn_with_the_shapes_of_its_arrays(codebooks):
    rng, quantiser = np.random.default_rng(0), ResidualQuantiser(16, 64, 8)
    codes = Linear(32, 16, rng).predict(np.zeros((250, 32)))
    tokens = quantiser.encode(codes, codebooks)
    rounded = quantiser.decode(tokens)
    arrays = {"encoder": codes, "tokens": tokens, "from_tokens": rounded, "decoder": Linear(16, 32, rng)(rounded)}
    shown = words_in(figures.codec_shapes(codebooks=codebooks))
    assert all(f"{name} {array.shape}" in shown for name, array in arrays.items())
    assert f"bits a second {tokens.size * 6:,}" in shown
