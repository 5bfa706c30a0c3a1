"""Whether to send an agent back to work, given what it has been told before."""

from msgspec import Struct
from msgspec.structs import replace

from auditor.agents.advice import MAX_ITEMS, Advice, Item, agent_text, failure_notice, user_text
from auditor.agents.events import StopEvent
from auditor.agents.protocols import Agent, Reply

# An agent should say when it has been sent back, and then one is the most. This holds if it doesn't.
MAX_RETURNS_IN_A_ROW = 3


class Session(Struct, frozen=True, kw_only=True):
    """What the hook remembers between the turns of one session."""

    returns_in_a_row: int = 0
    sent: frozenset[str] = frozenset()  # the items that the agent was last sent back with
    known: frozenset[str] = frozenset()  # items that it chose to leave, or that its user was shown
    settled: str = ""  # the state of the patch when there was last nothing more to say


def decide(agent: Agent, event: StopEvent, advice: Advice, session: Session, state: str) -> tuple[Reply, Session]:
    """The reply, and what to remember."""
    to_fix = [item for item in advice.to_fix if item.key not in session.known]
    notice = advice.failure and failure_notice(advice.failure)
    if not event.was_sent_back and session.returns_in_a_row < MAX_RETURNS_IN_A_ROW:
        sent = {item.key for item in to_fix[:MAX_ITEMS]}
        paragraphs = [agent_text(to_fix)] if to_fix else []
        if notice and not agent.can_tell_user and notice not in session.known:
            sent.add(notice)
            paragraphs.append(f"Tell the user this: {notice}")
        if paragraphs:
            session = replace(session, returns_in_a_row=session.returns_in_a_row + 1, sent=frozenset(sent), settled="")
            return Reply(to_agent="\n".join(paragraphs), to_user=notice), session

    to_read = [item for item in advice.to_read if item.key not in session.known]
    known = session.known | session.sent | {item.key for item in to_read}
    is_settled = not notice and all(item.key in known for item in to_fix)
    reply = Reply(to_user=_for_user(notice, [*to_fix, *to_read]))
    return reply, Session(known=known, settled=state if is_settled else "")


def _for_user(notice: str, items: list[Item]) -> str:
    findings = user_text(items) if items else ""
    return f"{notice}\n{findings}".strip()
