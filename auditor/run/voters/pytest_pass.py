"""One pass of pytest over a tree. It collects at once, and runs only when it is told what to run.

So several passes can start up side by side. Each runs its tests in one process, in pytest's own order.
"""

from collections import deque
from collections.abc import Callable, Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.git.tree import Tree
from auditor.records.ledgers.ledger import Campaign, plain_test_id
from auditor.run.process.agent_process import Launch
from auditor.run.process.overlay import OverlayTree
from auditor.run.process.progress import stage
from auditor.run.process.runner import Runner
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.django_project import django_project
from auditor.run.voters.outcomes import PassedCase, PassOutcomes
from auditor.run.voters.pytest_session import OnNews, PytestSession
from auditor.run.voters.shares import shares_of

MAX_RESTARTS = 10
MAX_WAITING = 4  # sub-projects that collect ahead of their turn


class Plan(Struct, frozen=True, kw_only=True):
    only: list[str] | None = None  # cases, tests or files; None is everything
    leave_out: list[str] = []
    until: list[str] | None = None  # tests or files; the run ends with the last of them
    campaigns: dict[str, Campaign] = {}  # by test or file
    has_company: bool = False  # another pass runs its tests at the same time


class PytestPass:
    def __init__(
        self,
        runner: Runner,
        overlay: OverlayTree,
        files: Collection[str] | None,
        *,
        serial: bool = True,
        whole: bool = False,
        switches: bool = True,
        explains: bool = True,
        on_base: OverlayTree | None = None,
        on_news: OnNews = lambda outcomes: None,
    ) -> None:
        """`files` spares it collecting the others. Each sub-project, and each other test command, gets a pytest.

        With `whole`, `files` only chooses among the sub-projects. Without `serial` the project's xdist options hold.
        Without `switches` the changed files are compiled as they are, and so nothing is measured.
        Without `explains` a failure has only its cause.
        Given `on_base`, the same tests over the base's code, it stays after its run to serve trials.
        """
        self._runner, self._on_base, self._on_news = runner, on_base, on_news
        docstrings = _docstrings(overlay)
        self._launches = [
            Launch(
                overlay=overlay,
                root=share.root,
                arguments=["pytest", "--color=no", *share.arguments, *runner.options.pytest_args],
                job={
                    "files": share.files,
                    "rewrite_ahead": share.modules if runner.jobs > 1 and not serial else [],
                    "other_roots": share.other_roots,
                    "max_cases": share.max_cases,
                    "django": django_project(overlay.tests, share.root),
                    "docstrings": docstrings,
                    "hidden_variables": runner.hidden_variables,
                    "serial": serial,
                    "brief": not explains,
                    "switches": switches,
                    "serves": on_base is not None and runner.options.measures,
                },
            )
            for share in shares_of(overlay, files, runner.options.pytest_args, whole)
        ]
        self._outcomes = PassOutcomes()
        self._waiting = deque(map(self._start, self._launches[:MAX_WAITING]))

    def _start(self, launch: Launch) -> PytestSession:
        return PytestSession(self._runner, launch, self._outcomes, self._on_news)

    def begin(self, plan: Plan) -> None:
        """Let the tests start, for a caller with other work to do before it calls `run`."""
        for session in list(self._waiting)[:1]:
            session.begin(plan)

    def run(self, plan: Plan, title: str, gives_up_at: Callable[[str], bool] = lambda case: False) -> PassOutcomes:
        """`gives_up_at` is asked about each that runs out of time."""
        outcomes = self._outcomes
        with stage(title) as advance:

            def on_progress() -> None:
                advance(len(outcomes.cases), len(outcomes.selected))

            def ends_early(session: PytestSession) -> bool:
                session.begin(replace(plan, leave_out=[*plan.leave_out, *outcomes.cases]))
                return session.wait(on_progress)

            earlier: set[str] = set()
            for launch in self._launches:
                session = self._waiting.popleft() if self._waiting else self._start(launch)
                restarts = 0
                while ends_early(session):
                    restarts += 1
                    if restarts > MAX_RESTARTS or (session.overdue_case and gives_up_at(session.overdue_case)):
                        outcomes.cut_short = True
                        break
                    session = self._start(replace(launch, job={**launch.job, "serves": False}))
                server = TrialServer(self._runner, launch, replace(plan, leave_out=[]), self._on_base)
                session.hand_over(server)
                _note_passes(outcomes, [case for case in outcomes.selected if case not in earlier], server)
                earlier = set(outcomes.cases)
        return outcomes


def _note_passes(outcomes: PassOutcomes, cases: Sequence[str], server: TrialServer) -> None:
    server.on_import.update(outcomes.trace.on_import)
    server.places = {case: place for place, case in enumerate(cases)}
    for case in cases:
        if (result := outcomes.cases.get(case)) and result.outcome == "passed":
            points = outcomes.trace.by_actor.get(case, {})
            passed = PassedCase(case=case, seconds=result.seconds, points=points, server=server)
            outcomes.passed.setdefault(plain_test_id(case), []).append(passed)


def _docstrings(overlay: OverlayTree) -> dict[str, dict[str, str]]:
    """The doctests of files whose code comes from the other revision."""
    suite = overlay.tests
    found: dict[str, dict[str, str]] = {}
    for path in suite.test_files:
        source = overlay.files.get(path)
        if not isinstance(source, Tree) or source.files[path] != suite.tree.files[path]:
            for test in suite.tests_in(path):
                if test.doctest:
                    found.setdefault(path, {})[test.function.qualname if test.function else ""] = test.doctest
    return found
