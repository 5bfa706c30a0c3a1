"""Changed files whose meaning can't be read. Each makes the audit void, and yields no findings."""

from collections.abc import Iterator, Set

from auditor.collect.suite import Suite
from auditor.engine.obstacle import Obstacle
from auditor.git.failures import MissingObject
from auditor.git.lfs import pointed_digest
from auditor.git.tree import SYMLINK, Entry, Tree
from auditor.syntax.word_index import MAX_FILE_BYTES

_OR_EXCLUDE = "or list the path under `exclude` in the target's policy."


def find_unreadable(base: Suite, head: Suite, changed: Set[str]) -> Iterator[Obstacle]:
    sources = sorted(path for path in changed if path.endswith(".py"))
    head.store.load(suite.tree.files[path] for suite in (base, head) for path in sources if path in suite.tree.files)
    for path in sources:
        obstacle = _at_head(head, path) or _at_base(base, path)
        if obstacle and (_is_code(head, path) or _is_code(base, path)):
            yield obstacle
    yield from _behind_links(head, [path for path in sources if path in head.tree.files])
    for path in sorted(changed & head.tree.submodule_changes(base.tree)):
        if head.project.role(f"{path}/module.py") == "test" or head.project.role(path) != "other":
            problem = f"The submodule {path} changed, and what it holds is not in this repository."
            yield Obstacle(problem=problem, remedy=f"Audit it in its own repository, {_OR_EXCLUDE}", path=path)


def without_edits(head: Tree, base: Tree, paths: Set[str]) -> Tree:
    """`head` with the base's version of `paths`, so that nothing is charged to code that merely can't be read."""
    return Tree(head.repo, None, [Entry(p, base.mode(p), base.files[p]) for p in paths if p in base.files], head)


def _behind_links(head: Suite, sources: list[str]) -> Iterator[Obstacle]:
    """Links aren't followed, so an edit to code that runs only under a link's name would pass for no change."""
    outside = [path for path in sources if head.project.role(path) == "other"]
    if not outside:
        return
    for link, target in head.tree.links().items():
        for path in outside:
            if f"{path}/".startswith(f"{target}/") and head.project.role(link + path[len(target) :]) != "other":
                problem = f"{path} can't be audited: it runs through the symbolic link {link}."
                yield Obstacle(problem=problem, remedy=f"Replace the link with what it names, {_OR_EXCLUDE}", path=path)


def _at_head(head: Suite, path: str) -> Obstacle | None:
    if path not in head.tree.files:
        return None
    if missing := _missing(head.tree, path):
        return missing
    if head.tree.mode(path) == SYMLINK:
        problem = "it is a symbolic link"
    elif (error := head.project.module(path).error) is None:
        return None
    else:
        problem = "it is a Git LFS pointer" if pointed_digest(head.tree.repo, head.tree.files[path]) else error
    return Obstacle(
        problem=f"{path} can't be audited: {problem.rstrip('.')}.", remedy=f"Fix it, {_OR_EXCLUDE}", path=path
    )


def _at_base(base: Suite, path: str) -> Obstacle | None:
    """A file that didn't parse ran no tests, so repairing one is no obstacle. One that can't be seen may have."""
    if path not in base.tree.files or base.project.module(path).error is None:
        return None
    if missing := _missing(base.tree, path):
        return missing
    repo, blob = base.tree.repo, base.tree.files[path]
    if repo.size(blob) <= MAX_FILE_BYTES and not pointed_digest(repo, blob):
        return None
    problem = f"{path} can't be compared with its old version, which is too large or is kept in Git LFS."
    return Obstacle(problem=problem, remedy=f"Review it without the auditor, {_OR_EXCLUDE}", path=path)


def _missing(tree: Tree, path: str) -> Obstacle | None:
    try:
        tree.repo.size(tree.files[path])
    except MissingObject as error:
        return Obstacle(problem=f"{path} can't be audited. {error.problem}", remedy=error.remedy, path=path)
    return None


def _is_code(suite: Suite, path: str) -> bool:
    """Broken Python among the tests is only data, unless pytest would load it."""
    if path not in suite.tree.files:
        return False
    role = suite.project.role(path)
    if role != "test":
        return role == "production"
    return suite.is_loaded_by_tests(path)
