"""Settling what the jobs install: the source that was asked for, or else this copy of the auditor."""

from collections.abc import Callable
from pathlib import Path

from auditor.errors import AuditError
from auditor.services.jobs import own_copy
from auditor.services.jobs.source import Source, parse_source
from auditor.services.jobs.trial import try_source

OWN_COPY = "copy"


def choose_source(given: str | None, root: Path, service: str, offline: bool, log: Callable[[str], None]) -> Source:
    def checked(text: str) -> Source:
        source = parse_source(text, root)
        if not offline:
            log("Trying the source with pip.")
            # GitLab's jobs send their token to their own server.
            try_source(source.requirement(root), may_be_private=service == "gitlab")
        return source

    if given and given != OWN_COPY:
        return checked(given)
    if not given and (origin := own_copy.installed_from()):
        try:
            return checked(origin)
        except AuditError as error:
            log(f"The jobs will get a wheel of this copy, as its origin will not do. {error.problem}")
    wheel = own_copy.as_wheel()
    # It goes beside the jobs, so that the same people own it.
    return Source(wheel=f".{service}/auditor/{wheel.name}", content=wheel.content)
