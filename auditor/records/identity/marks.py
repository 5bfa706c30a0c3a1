"""Reading a process from a commit's author, message and git-ai note, or from a label."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from auditor.git.commits import Commit
from auditor.records.identity.agents import AGENTS, HOSTED_SESSION_TRAILER, Agent
from auditor.records.identity.identity import AuthorProcess, Identity, combine
from auditor.records.identity.notes import GitNotes

# Anywhere in the message: squashing buries trailers where git's own parser doesn't look.
_TRAILER = re.compile(r"^[ \t*-]*([A-Za-z][\w-]*)[ \t]*:[ \t]*(\S.*)", re.MULTILINE)
_GITHUB_ADDRESS = re.compile(r"(?:\d+\+)?(.+)@users\.noreply\.github\.com")
# An address that is alone on its line, a field's value or a link's target, not one mentioned in passing.
_URL = re.compile(r"(?:^[ \t*-]*|: +|\]\()<?(https?://[^\s)>]+)[)>_. \t\r]*$", re.MULTILINE)


class Identifier:
    def __init__(self, more_agents: Mapping[str, Agent], notes: GitNotes) -> None:
        self.notes = notes
        self._products = {name.casefold(): name for name in (*more_agents, *AGENTS)}
        agents = [(self._products[name.casefold()], agent) for name, agent in (*AGENTS.items(), *more_agents.items())]
        self._addresses, self._suffixes, self._footers, self._trailers, self._urls = (
            {mark.casefold(): name for name, agent in agents for mark in getattr(agent, field) if mark.strip()}
            for field in ("addresses", "author_suffixes", "footers", "session_trailers", "session_urls")
        )

    def of_commit(self, commit: Commit, path: str | None = None) -> Identity:
        """With `path`, leave out the sessions that git-ai says wrote only other files. Committers never count."""
        trailers = [(key.casefold(), value.strip()) for key, value in _TRAILER.findall(commit.message)]
        addresses = [commit.author_email.casefold(), *_co_authors(trailers)]
        processes = [*self._from_authors(commit, addresses), *self._from_message(commit.message, trailers)]
        processes += _hosted_sessions(trailers, processes)
        processes += [
            AuthorProcess(self._product_in(noted.tool) or noted.tool or None, noted.id or None)
            for noted in self.notes.sessions(commit.id)
            if (noted.tool or noted.id) and (path is None or path in noted.paths)
        ]
        return combine([Identity(tuple(processes), tuple(filter(None, addresses)))])

    def of_label(self, label: str) -> Identity:
        """`--patch-process` or a ledger's `author_process`. It may name a product, or be a session's address."""
        label = label.strip()
        if not label:
            return Identity()
        return Identity((self._session_at(label) or AuthorProcess(self._product_in(label), label=label),))

    def _from_authors(self, commit: Commit, addresses: list[str]) -> Iterator[AuthorProcess]:
        for address in addresses:
            login = _GITHUB_ADDRESS.fullmatch(address)
            if agent := self._addresses.get(address) or (login and self._addresses.get(login[1])):
                yield AuthorProcess(agent)
        name = commit.author_name.casefold()
        yield from (AuthorProcess(agent) for suffix, agent in self._suffixes.items() if name.endswith(suffix))

    def _from_message(self, message: str, trailers: list[tuple[str, str]]) -> Iterator[AuthorProcess]:
        for key, value in trailers:
            if key in self._trailers:
                yield AuthorProcess(self._trailers[key], _session_id(value))
            elif key == "agent-process":
                yield from self.of_label(value).processes
            elif key == "assisted-by":
                tool, *_ = re.split("[:(<]", value)
                yield AuthorProcess(self._product_in(value) or tool.rstrip() or value)
        yield from filter(None, map(self._session_at, _URL.findall(message)))
        plain = message.replace("[", "").casefold()
        for footer, agent in self._footers.items():
            if footer in plain and re.search(rf"^[^\w\n]*{re.escape(footer)}", plain, re.MULTILINE):
                yield AuthorProcess(agent)

    def _session_at(self, url: str) -> AuthorProcess | None:
        agents = (agent for start, agent in self._urls.items() if url.casefold().startswith(start))
        return next((AuthorProcess(agent, _session_id(url)) for agent in agents), None)

    def _product_in(self, text: str) -> str | None:
        """The product that a text such as "GitHub Copilot" or "claude-code/42" names."""
        words = (text.casefold(), *re.findall(r"[^\W\d_]+", text.casefold()))
        return next((self._products[word] for word in words if word in self._products), None)


def _co_authors(trailers: list[tuple[str, str]]) -> Iterator[str]:
    for key, value in trailers:
        if key == "co-authored-by" and (address := re.search("<(?P<email>[^<>]+)>", value)):
            yield address["email"].strip().casefold()


def _hosted_sessions(trailers: list[tuple[str, str]], others: list[AuthorProcess]) -> list[AuthorProcess]:
    """Such a session belongs to the product that the commit's other marks name, if they name just one."""
    products = {process.agent for process in others if process.agent}
    product = products.pop() if len(products) == 1 else None
    return [AuthorProcess(product, _session_id(value)) for key, value in trailers if key == HOSTED_SESSION_TRAILER]


def _session_id(value: str) -> str:
    """A session is the same whether a trailer gives its id or its address."""
    if "://" not in value:
        return value
    address, *_ = re.split(r"[?#\s>)]", value[value.index("://") :])
    return posixpath.basename(address.rstrip("/.")) or value
