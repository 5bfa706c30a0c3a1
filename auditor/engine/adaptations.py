"""An edit that adapts old tests is shown within the finding about the code that it follows, as one cause."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.verdict import is_tolerated

_ADAPTED = " Old tests are adapted to it."


def with_adaptations_folded(patch: Patch, findings: Sequence[Finding]) -> list[Finding]:
    """One that no finding can take in stays as it is, so folding never lets a patch pass."""
    folded = [each for each in findings if not each.follows]
    for adaptation in (each for each in findings if each.follows):
        position = next((at for at, each in enumerate(folded) if _can_hold(patch, each, adaptation)), None)
        if position is None:
            folded.append(adaptation)
        else:
            folded[position] = _holding(folded[position], adaptation)
    return folded


def with_adaptations_apart(findings: Iterable[Finding]) -> list[Finding]:
    """Undoes `with_adaptations_folded`."""
    return [each for finding in findings for each in (_alone(finding), *finding.adaptations)]


def _can_hold(patch: Patch, host: Finding, adaptation: Finding) -> bool:
    if host.severity != "warning" or set(host.symbols).isdisjoint(adaptation.follows):
        return False
    return _stops(patch, host) or not _stops(patch, adaptation)


def _stops(patch: Patch, warning: Finding) -> bool:
    return not is_tolerated(warning, patch.required(warning.path))


def _holding(host: Finding, adaptation: Finding) -> Finding:
    """An approval of the code alone doesn't cover the edit."""
    message = host.message.removesuffix(_ADAPTED) + _ADAPTED
    whole = replace(host, message=message, adaptations=(*host.adaptations, adaptation))
    return _with_parts(whole, (*host.pieces, *adaptation.pieces))


def _alone(host: Finding) -> Finding:
    if not host.adaptations:
        return host
    taken_in = {piece for each in host.adaptations for piece in each.pieces}
    alone = replace(host, message=host.message.removesuffix(_ADAPTED), adaptations=())
    return _with_parts(alone, tuple(each for each in host.parts if each not in taken_in))


def _with_parts(finding: Finding, parts: tuple[str, ...]) -> Finding:
    match parts:
        case (only,):
            return replace(finding, fingerprint=only, parts=())
    return replace(finding, fingerprint=fingerprint(finding.rule, "", sorted(parts)), parts=parts)
