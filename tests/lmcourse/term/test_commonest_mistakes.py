from lmcourse.exercises.verdict import FAILED, KNOWN, TWO_KNOWN, Verdict
from lmcourse.term.overview import _mistakes
from lmcourse.term.results import ExerciseOutcome


def test_a_mistake_is_not_counted_under_the_words_of_a_student_who_also_made_another():
    both = Verdict(FAILED, "There are two mistakes. (1) No sign. (2) No mean.", mistake=1, diagnosis=TWO_KNOWN)
    one = Verdict(FAILED, "No sign.", mistake=1, diagnosis=KNOWN)
    assert _mistakes([ExerciseOutcome("loss", verdict=each) for each in (both, one, one)]) == {("loss", "No sign."): 3}
