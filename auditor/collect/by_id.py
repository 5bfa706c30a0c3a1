"""A suite's tests by id. Looking one up collects only its own file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from auditor.collect.collector import Test


class TestsById(Mapping[str, Test]):
    def __init__(
        self, files: Sequence[str], tests_in: Callable[[str], list[Test]], load: Callable[[Sequence[str]], None]
    ) -> None:
        """`load` parses many files at once."""
        self._files = files
        self._is_file = frozenset(files).__contains__
        self._tests_in = tests_in
        self._load = load
        self._by_file: dict[str, dict[str, Test]] = {}

    def __getitem__(self, test_id: str) -> Test:
        path, _, _ = test_id.partition("::")
        return self._in_file(path)[test_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def __bool__(self) -> bool:
        return any(map(self._tests_in, self._files))

    @cached_property
    def _ids(self) -> list[str]:
        self._load(self._files)
        return [test_id for path in self._files for test_id in self._in_file(path)]

    def _in_file(self, path: str) -> dict[str, Test]:
        if path not in self._by_file:
            self._by_file[path] = {test.id: test for test in self._tests_in(path)} if self._is_file(path) else {}
        return self._by_file[path]
