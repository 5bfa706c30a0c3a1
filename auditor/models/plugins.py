"""pytest's common plugins, and other tools, by the name of their distribution."""

# These run `async def` tests.
AWAITING_PLUGINS = frozenset({"pytest-asyncio", "pytest-trio", "pytest-aiohttp", "pytest-tornasync", "pytest-anyio"})

# Installing one of these passes no test that failed. It reports, checks more, or waits for a mark, fixture or option.
OPT_IN_PLUGINS = frozenset(
    f"pytest-{name}"
    for name in """
    alembic archon bdd benchmark cases check clarity click codeblocks codecov codspeed console-scripts cov cover
    custom-exit-code datadir datafiles deadfixtures dependency describe django docker doctestplus durations emoji
    env examples factoryboy flake8 flakefinder flask forked freezegun freezer github-actions-annotate-failures
    golden html httpbin httpserver httpx icdiff insta instafail json-report lazy-fixture lazy-fixtures localserver md
    md-report memray metadata mock mpl mypy mypy-plugins order picked playwright postgresql pretty profiling
    pylint qt random-order randomly recording redis regressions repeat reportlog rerunfailures responses retry
    rich ruff run-parallel runner snapshot socket split subprocess subtests sugar testmon textual-snapshot timeout
    unordered vcr watch watcher xdist xprocess
    """.split()
)

# How the names start of distributions that no test imports: they lint, build, document or report.
DEVELOPMENT_TOOLS = tuple(
    """
    autoflake bandit black build codecov codespell cogapp coverage coveralls flake8 furo griffe hatch isort mdformat
    mkdocs mypy myst nox pip pre-commit prek pycodestyle pydocstyle pyflakes pylint pyright pytest ruff setuptools
    sphinx towncrier tox twine types- uv virtualenv wheel
    """.split()
)

# These collect tests from files that aren't Python, with a pattern for their names.
FILE_COLLECTING_PLUGINS = {
    "tavern": "test_*.tavern.y*ml",
    "pytest-mypy-plugins": "test[-_]*.y*ml",
    "pytest-workflow": "test*.y*ml",
    "nbval": "*.ipynb",
    "nbmake": "*.ipynb",
}
