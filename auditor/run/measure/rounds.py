"""Put the cases that could notice a break in order: the likeliest and quickest first."""

import functools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set

from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.measure.attempts import Batch
from auditor.run.measure.baseline import Candidate
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.outcomes import file_of

FIRST_ROUND = 12
SECOND_ROUND = 60
BATCH = 300
SPLIT_FROM = 100  # So many cases are worth a second core.
# Only large differences in time count, so that the order is the same from run to run.
SLOW_SECONDS = 1
_WORD = re.compile(r"[A-Z]{3,}(?![a-z])|[A-Z]?[a-z]{3,}")

Round = list[Batch]  # They may run side by side.


def likeliest_first(candidates: Sequence[Candidate], words: Set[str], point: str) -> list[Candidate]:
    """Tests whose names share rare words with the code, then those that run more of the change, and most directly.

    Each test has a turn before any has two.
    """
    tests = {each: plain_test_id(each.case) for each in candidates}
    shared = {test: words_in(test) & words for test in tests.values()}
    uses = Counter(word for found in shared.values() for word in found)
    likeness = {test: sum(math.log(len(shared) / uses[word]) for word in sorted(shared[test])) for test in shared}
    turns: Counter[str] = Counter()
    keys = {}
    for place, (each, test) in enumerate(tests.items()):
        turns[test] += 1
        keys[each] = (
            each.seconds > SLOW_SECONDS,
            point not in each.points,
            turns[test],
            -likeness[test],
            -len(each.points),
            each.points.get(point, 0),
            place,
        )
    return sorted(candidates, key=keys.__getitem__)


@functools.lru_cache(maxsize=1 << 16)
def words_in(text: str) -> frozenset[str]:
    """The parts of snake_case and CamelCase names, less any plural ending."""
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(text))


def rounds_of(likeliest: Sequence[Candidate], fresh: bool) -> list[Round]:
    """Few cases at first, since most breaks that are noticed at all are noticed at once."""
    first, rest = list(likeliest[:FIRST_ROUND]), list(likeliest[FIRST_ROUND:])
    if fresh:  # Collecting takes longer than running, so go by files.
        best_file = {file_of(each.case) for each in likeliest[:1]}
        first = [each for each in likeliest if file_of(each.case) in best_file][:BATCH]
        chosen = set(first)
        rounds = [
            _batches(first, fresh),
            _in_collected_order([each for each in likeliest if each not in chosen], fresh),
        ]
    else:
        second, rest = rest[:SECOND_ROUND], rest[SECOND_ROUND:]
        rounds = [_batches(first, fresh), _batches(second, fresh), _in_collected_order(rest, fresh)]
    return [each for each in rounds if each]


def _in_collected_order(candidates: Iterable[Candidate], fresh: bool) -> Round:
    """That way each shared fixture is set up once."""
    return _batches(sorted(candidates, key=lambda each: each.server.place_of(each.case)), fresh)


def _batches(candidates: Sequence[Candidate], fresh: bool) -> Round:
    return [Batch(tuple(part), fresh) for group in by_server(candidates) for part in in_batches(group)]


def in_batches(group: Sequence[Candidate]) -> list[Sequence[Candidate]]:
    """Few, since each sets up the shared fixtures again. How many cores there are must not change the result."""
    count = math.ceil(len(group) / BATCH) + (SPLIT_FROM <= len(group) <= BATCH)
    size = math.ceil(len(group) / count)
    return [group[start : start + size] for start in range(0, len(group), size)]


def by_server(candidates: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    groups: dict[TrialServer, list[Candidate]] = {}
    for each in candidates:
        groups.setdefault(each.server, []).append(each)
    return iter(groups.values())
