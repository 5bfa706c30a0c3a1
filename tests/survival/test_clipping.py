"""However two texts are clipped, each quote is a piece of its own text, and the two differ."""

from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.survival.clipping import clipped
from auditor.syntax.excerpts import Excerpt

LINES = st.lists(st.sampled_from(["a = 1", "a = 2", "    b,", "", "x" * 300 + "1", "x" * 300 + "2"]), max_size=12)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(LINES, LINES)
def test_quotes_are_true_and_differ(old_lines, new_lines):
    old, new = "\n".join(old_lines), "\n".join(new_lines)
    before, after, _ = clipped(Excerpt(1, old), Excerpt(1, new))
    for quote, text in ((before, old), (after, new)):
        assert (quote or "").removeprefix("...").removesuffix("...").strip() in text
    assert before != after or before is None
    assert before or after or old.split() == new.split()
