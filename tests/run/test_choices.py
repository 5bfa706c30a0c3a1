"""Shrinking through a generator's own draws."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.run.agent.choices import Recorder, Replayer, shrink


def mixed(rng):
    items = list(range(6))
    rng.shuffle(items)
    return items, rng.random(), rng.gauss(0, 1), rng.choice("abc"), rng.randint(-(10**30), 10**30), rng.randbytes(3)


def numbers(rng):
    return [rng.randrange(10, 1000) for _ in range(rng.randrange(1, 12))]


@given(st.integers())
def test_recording_leaves_the_stream_as_it_is_and_can_be_replayed(seed):
    recorder = Recorder(seed)
    assert mixed(recorder) == mixed(Random(seed)) == mixed(Replayer(recorder.draws))


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(11, 900))
def test_shrinking_ends_at_the_simplest_failure_in_the_generators_domain(seed, limit):
    recorder = Recorder(seed)
    while max(sample := numbers(recorder)) < limit:
        recorder.draws.clear()
    failures = [sample]

    def still_fails(draws):
        replayer = Replayer(draws)
        if max(candidate := numbers(replayer)) < limit:
            return None
        failures.append(candidate)
        return replayer.draws

    shrink(recorder.draws, still_fails)
    assert failures[-1] == [limit]
