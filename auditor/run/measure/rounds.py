"""Put the cases that could notice a break in order: the likeliest and quickest first."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from auditor.project.symbol import Symbol
from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.measure.attempts import Batch
from auditor.run.measure.baseline import Candidate
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.outcomes import file_of

FIRST_ROUND = 12
SECOND_ROUND = 60
BATCH = 300
# Only large differences in time count, so that the order is the same from run to run.
SLOW_SECONDS = 1

Round = list[Batch]  # They may run side by side.


def likeliest_first(candidates: Sequence[Candidate], symbol: Symbol, point: str) -> list[Candidate]:
    """Tests named after the code, then those that call it most directly. Each test has a turn before any has two."""
    name = symbol.name.strip("_").lower()
    module = posixpath.basename(symbol.path).partition(".")[0].strip("_")
    turns: Counter[str] = Counter()
    keys = {}
    for place, each in enumerate(candidates):
        test = plain_test_id(each.case)
        turns[test] += 1
        is_named = bool(name) and name in test.lower()
        depth = each.points.get(point)
        keys[each] = (
            each.seconds > SLOW_SECONDS,
            turns[test],
            not is_named,
            depth is None,
            module not in file_of(test),
            depth or 0,
            place,
        )
    return sorted(candidates, key=keys.__getitem__)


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
    return [
        Batch(tuple(group[start : start + BATCH]), fresh)
        for group in by_server(candidates)
        for start in range(0, len(group), BATCH)
    ]


def by_server(candidates: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    groups: dict[TrialServer, list[Candidate]] = {}
    for each in candidates:
        groups.setdefault(each.server, []).append(each)
    return iter(groups.values())
