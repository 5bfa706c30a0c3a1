"""Say what is running, on standard error: a bar on a terminal, and a line for each stage in a log."""

import contextlib
import sys
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def stage(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that takes how many are done, and of how many."""
    if not sys.stderr.isatty():
        with contextlib.suppress(BrokenPipeError):  # The verdict still has to be reached.
            print(f"{title}...", file=sys.stderr, flush=True)
        yield lambda done, total: None
        return
    from tqdm import tqdm  # noqa: PLC0415

    with tqdm(desc=title, leave=False, unit="") as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
