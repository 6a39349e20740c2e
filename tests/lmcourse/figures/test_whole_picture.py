"""Each "set this to X; it must read Y" of The whole picture, and the links of its map."""

import re

import numpy as np
import pytest

from lmcore.generation import generate
from lmcourse.figures.language_models import whole_picture as figures
from lmcourse.figures.story_model import story_model
from lmcourse.web import checks

from support import CHAPTER, LESSONS, lesson_id, words_in

OTHERS = {lesson_id(lesson) for lesson in LESSONS} - {f"{CHAPTER}/9-whole-picture"}


def links(markup, suffix):
    return set(re.findall(rf'<a href="\.\./([^"]+)\.{suffix}"', markup))


@pytest.mark.parametrize(
    ("chapter", "boxes"),
    [
        ("5 Normalisation", ["norm 1", "norm 2", "final norm"]),
        ("6 Embeddings", ["embedding", "unembedding"]),
        ("3 Optimisers", ["update"]),
    ],
)
def test_a_chapter_lights_its_boxes(chapter, boxes):
    assert re.findall(r'font-weight="700"[^>]*>([^<]+)<', figures.course_map(chapter=chapter)) == boxes


def test_every_lesson_is_on_the_map():
    assert links(figures.course_map(), "ipynb") >= OTHERS


def test_every_link_on_the_map_leads_to_a_lesson():
    assert links(figures.course_map(), "ipynb") <= OTHERS


def test_in_the_book_the_links_lead_to_pages():
    drawn = checks.draw(figures.__name__, "course_map", {})
    assert links(drawn, "html") == {lesson.path for lesson in figures.LESSONS.values()}
    assert ".ipynb" not in drawn


READINGS = [
    (figures.journey, {"step": 1}, "bytes 27 L 76"),
    (figures.journey, {"step": 2}, "tokens 8 Lily"),
    (figures.journey, {"step": 2}, "␣dragon 2100 f 102 ly 375"),
    (figures.journey, {"step": 3}, "last token ␣the its row 262 numbers 128"),
    (figures.journey, {"step": 4}, "Lily 0.09, ␣saw 0.09, ␣a 0.22, ␣dragon 0.27, f 0.12, ly 0.13, ␣in 0.04, ␣the 0.04"),
    (figures.journey, {"step": 6}, "logit: ␣forest 7.1,"),
    (figures.journey, {"step": 7}, "tokens left 29 of 4,096 Bar chart of probability: ␣forest 0.23,"),
    (figures.journey, {"step": 8}, "Lily saw a dragonfly in the grass"),
]


@pytest.mark.parametrize(("figure", "settings", "reading"), READINGS)
def test_the_journey_reads_what_the_lesson_says(figure, settings, reading):
    assert reading in words_in(figure(**settings))


def test_the_journey_ends_on_the_token_that_generate_draws_at_the_same_point():
    class Fixed(np.random.Generator):
        def random(self):
            return figures.POINT

    model, tokenizer = story_model()
    [token] = generate(model, tokenizer.encode(figures.PROMPT), 1, *figures.SETTINGS, Fixed(np.random.PCG64(0)))
    assert f"id {token} " in words_in(figures.journey(step=8))
