"""A bare clone of the gate's own. The patch is only ever git objects in it, and the token is never written to it."""

import base64
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.git.command import NO_TEMPLATE, Launcher
from auditor.git.repository import Repository
from auditor.services.api import ServiceError
from auditor.services.model import Remote


@contextlib.contextmanager
def cloned(remote: Remote, branch: str, revisions: Sequence[str]) -> Iterator[Repository]:
    """The whole history of `branch` and of `revisions`, with the notes that say which agent wrote what."""
    credentials = base64.b64encode(f"{remote.user}:{remote.password}".encode()).decode()
    online = {
        "GIT_ALLOW_PROTOCOL": "https:http",
        "GIT_TERMINAL_PROMPT": "0",
        # Give up on a connection that has been silent for two minutes.
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": "120",
        "AUDITOR_GIT_HEADER": f"Authorization: Basic {credentials}",
    }
    header = f"--config-env=http.{remote.url}.extraHeader=AUDITOR_GIT_HEADER"
    wanted = [f"+refs/heads/{branch}:refs/heads/{branch}", "+refs/notes/*:refs/notes/*", *revisions]
    with TemporaryDirectory(prefix="auditor-gate-") as name:
        folder = Path(name)
        git = Launcher(folder, {})
        git.run("init", "--quiet", "--bare", env=NO_TEMPLATE)
        fetch = ("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--", remote.url, *wanted)
        fetched = git.run(header, *fetch, env=online)
        if fetched.status:
            remedy = "Check that the job may read the repository, and run it again."
            raise ServiceError(f"The patch could not be fetched. git says: {fetched.complaint}", remedy)
        yield Repository.open(folder)
