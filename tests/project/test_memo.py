from hypothesis import given
from hypothesis import strategies as st

from auditor.project.memo import Memo

KEYS = "abcd"


def read(memo, state, keys, computed):
    """The values of some keys, each suffix of which is an answer of its own."""

    def compute():
        computed.append(keys)
        memo.note(keys[0])
        return (state[keys[0]], *(read(memo, state, keys[1:], computed) if keys[1:] else ()))

    return memo.recall(keys, compute)


def test_only_answers_that_depend_on_a_change_are_computed_again():
    memo, state, computed = Memo(), dict.fromkeys(KEYS, 0), []
    read(memo, state, "abc", [])
    read(memo.without(["b"]), state, "abc", computed)
    assert computed == ["abc", "bc"]


def test_a_copy_leaves_the_original_whole():
    memo, state, computed = Memo(), dict.fromkeys(KEYS, 0), []
    read(memo, state, "ab", [])
    memo.without(KEYS)
    read(memo, state, "ab", computed)
    assert computed == []


@given(st.lists(st.tuples(st.sets(st.sampled_from(KEYS)), st.lists(st.text(KEYS, min_size=1, max_size=3)))))
def test_no_answer_is_stale_after_any_changes(revisions):
    memo, state = Memo(), dict.fromkeys(KEYS, 0)
    for changed, questions in revisions:
        state = {key: value + (key in changed) for key, value in state.items()}
        memo = memo.without(changed)
        for keys in questions:
            assert read(memo, state, keys, []) == tuple(state[key] for key in keys)
