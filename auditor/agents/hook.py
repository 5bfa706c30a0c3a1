"""From an agent's event to the reply."""

import contextlib
import hashlib
import signal
import traceback
from collections.abc import Callable, Iterator
from typing import NoReturn

from auditor.agents.advice import Advice, advise, could_not_audit, failure_notice
from auditor.agents.events import StopEvent
from auditor.agents.memory import Memory
from auditor.agents.protocols import Agent, Reply
from auditor.agents.settings import is_installed
from auditor.agents.turn import decide
from auditor.engine.options import Options
from auditor.engine.result import Report
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions, find_revisions
from auditor.records.policy import Policy, load_policy

# Audits a patch, and runs it if the last argument is true. The command supplies it, since it is slow to import.
AuditPatch = Callable[[Repository, Revisions, Options, bool], Report]


class OutOfTime(KeyboardInterrupt):
    """An interrupt, so that a run stops its processes and removes its files as it would for Ctrl-C."""


class Hook:
    def __init__(self, configured: Agent, event: StopEvent, base: str | None, audit: AuditPatch) -> None:
        self._configured, self._event, self._base, self._audit = configured, event, base, audit
        self.agent = event.sender(configured)

    def reply(self) -> Reply:
        if not self._event.can_go_on:
            return Reply()
        try:
            repo = Repository.open(self._event.folder)
        except AuditError as error:
            return self._conclude(self._memory(None), could_not_audit(str(error)))
        if self.agent is not self._configured and repo.root and is_installed(self.agent, repo.root):
            return Reply()  # The agent's own hook answers.
        memory = self._memory(repo)
        try:
            revisions = find_revisions(repo, self._base, None)
            state = _state_of(revisions)
            if state == memory.recall().settled:
                return Reply()
            return self._conclude(memory, self._advice(repo, revisions), state)
        except AuditError as error:
            return self._conclude(memory, could_not_audit(str(error)))
        except Exception as error:
            traceback.print_exc()
            return self._conclude(memory, could_not_audit(f"It crashed, with {error!r}."))

    def _advice(self, repo: Repository, revisions: Revisions) -> Advice:
        if not revisions.head.changes(revisions.base) and not revisions.head.submodule_changes(revisions.base):
            return Advice()
        policy = load_policy(revisions.target)
        options = Options(patch_process=self._event.process_labels(self.agent))
        try:
            with _time_limit(policy):
                return advise(self._audit(repo, revisions, options, policy.agent_hook.verify), policy)
        except OutOfTime:
            return could_not_audit(f"It took more than {policy.agent_hook.time_limit:g} seconds.")

    def _memory(self, repo: Repository | None) -> Memory:
        return Memory(self.agent.name, self._event.session, repo.root if repo else None)

    def _conclude(self, memory: Memory, advice: Advice, state: str = "") -> Reply:
        reply, session = decide(self.agent, self._event, advice, memory.recall(), state)
        if not memory.keep(session) and reply.to_agent and not self._event.has_loop_guard:
            return Reply(
                to_user=failure_notice("The cache can't be written, and the agent has no guard against loops.")
            )
        return reply


def _state_of(revisions: Revisions) -> str:
    """The same for as long as the audit would be. Turns that only talk leave it as it is."""
    head, base = revisions.head, revisions.base
    files = [(path, head.mode(path), head.files.get(path)) for path in sorted(head.changes(base))]
    facts = (revisions.target.commit, base.commit, revisions.head_commit, files, sorted(head.submodules.items()))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


@contextlib.contextmanager
def _time_limit(policy: Policy) -> Iterator[None]:
    """An agent that kills a slow hook goes on as if it had passed, so give up first and say so."""
    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return
    previous = signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, policy.agent_hook.time_limit)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _give_up(*_: object) -> NoReturn:
    raise OutOfTime
