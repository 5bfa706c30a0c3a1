"""Whether anything runs an `async def` test. Unless a plugin does, pytest skips it, or from 8.4 fails it unrun."""

import re
from contextlib import suppress

from auditor.collect.settings import Settings, read_text
from auditor.git.tree import Tree
from auditor.project.layout import PROJECT_FILES, file_name

AWAITING_MARKS = frozenset(
    {"asyncio", "anyio", "trio", "curio", "gen_test", "asyncio_cooperative", "asyncio_concurrent", "run_loop"}
)
# Test code with one of these words may see to it, or may apply a mark that does.
AWAITING_WORDS = frozenset(
    {"anyio_backend", "pytest_pyfunc_call", "iscoroutinefunction", "is_async_test", "add_marker", "pytest_plugins"}
)

_MODES = ("asyncio_mode", "anyio_mode")
# Plugins that need no mark, and the option that makes the usual ones need none.
_AWAITS_ALL = re.compile(r"pytest[-_](aiohttp|tornasync|sanic|twisted|jupyter|homeassistant)|alt.pytest.asyncio")
_AUTO_OPTION = re.compile(r"(asyncio|anyio)[-_]mode[= ]auto")


def settings_await(settings: Settings) -> bool:
    modes = [value for key in _MODES for value in settings.get(key)]
    modes += settings.arguments.all("--asyncio-mode") + settings.arguments.all("--anyio-mode")
    return "auto" in modes or settings.flag("trio_mode")


def command_awaits(words: tuple[str, ...]) -> bool:
    return _AUTO_OPTION.search(" ".join(words)) is not None


def installs_awaiting_plugin(tree: Tree) -> bool:
    for path in tree.files:
        if file_name(path) in PROJECT_FILES or ("requirements" in path and path.endswith((".txt", ".in"))):
            with suppress(ValueError):
                if _AWAITS_ALL.search(read_text(tree, path)):
                    return True
    return False
