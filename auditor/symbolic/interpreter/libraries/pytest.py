"""pytest, with its `request`, `monkeypatch` and `subtests` fixtures. Marks are in `marks`."""

from auditor.models.patching import PATCHERS
from auditor.symbolic.interpreter import checking, patching
from auditor.symbolic.interpreter.expectations import message_claim
from auditor.symbolic.interpreter.marks import apply_mark
from auditor.symbolic.interpreter.model import Library, LibraryCall, does_nothing, returns_argument
from auditor.symbolic.interpreter.model_parts import expect_call, fail, skip
from auditor.symbolic.interpreter.values import DELETED, Value
from auditor.symbolic.terms import ANY, Caught, External, Missing, PluginFixture, Ref, Term
from auditor.syntax.tree import NONE, TRUE, Str

_SOME_MODULE = External("module")
_ENVIRONMENT = External("os.environ")


def _deprecated_call(call: LibraryCall) -> Value:
    return expect_call(call._replace(args=[External("DeprecationWarning"), *call.args]))


def _match(call: LibraryCall) -> Value | None:
    """`excinfo.match(pattern)`."""
    if not isinstance(call.receiver, Caught) or call.first is None:
        return None
    checking.check(call.trace, message_claim(call.receiver, call.interpreter.to_term(call.first)))
    return TRUE


def _import_or_skip(call: LibraryCall) -> Value:
    name = call.interpreter.to_term(call.first or call.keywords.get("modname", NONE))
    module = patching.imported_by_caller(call, name.value) if isinstance(name, Str) else _SOME_MODULE
    versions = call.args[1:2]
    if "minversion" in call.keywords:
        versions.append(call.keywords["minversion"])
    is_in_repository = isinstance(module, Ref) and not module.qualname
    if versions or not is_in_repository:
        call.trace.disable("skip", Missing(name, tuple(call.interpreter.to_terms(versions))))
    return module


def _add_marker(call: LibraryCall) -> Value:
    if call.first:
        mark = call.interpreter.to_term(call.first)
        if isinstance(mark, Str):
            mark = External(f"pytest.mark.{mark.value}")
        apply_mark(call.interpreter, mark, call.interpreter.caller)
    return NONE


def _get_fixture_value(call: LibraryCall) -> Value | None:
    name = call.interpreter.to_term(call.first or NONE)
    return call.interpreter.fixture_value(name.value) if isinstance(name, Str) else None


def _patch_item(call: LibraryCall) -> Value | None:
    """`setitem`, `delitem`, `setenv` and `delenv`."""
    terms: list[Term] = [_ENVIRONMENT] if call.name.endswith("env") else []
    terms += call.arg_terms()
    if call.name.startswith("del"):
        terms.append(DELETED)
    if len(terms) != 3 or call.keywords.keys() - {"raising"}:
        return None
    mapping, key, value = terms
    return patching.patch_item(call.trace, mapping, key, value)


def _subtest(call: LibraryCall) -> Value | None:
    return NONE if call.receiver == PluginFixture("subtests") else None


LIBRARY = Library(
    functions={
        "pytest.raises": expect_call,
        "pytest.warns": expect_call,
        "pytest.deprecated_call": _deprecated_call,
        "pytest.fail": fail,
        "pytest.skip": skip,
        "pytest.xfail": skip,
        "pytest.exit": skip,
        "pytest.importorskip": _import_or_skip,
        "inline_snapshot.snapshot": returns_argument(0, default=ANY),
    },
    methods={
        **dict.fromkeys(PATCHERS, patching.patch_by_fixture),
        **dict.fromkeys(("setenv", "setitem", "delenv", "delitem"), _patch_item),
        "add_marker": _add_marker,
        "applymarker": _add_marker,
        "addfinalizer": does_nothing,
        "getfixturevalue": _get_fixture_value,
        "match": _match,
        "test": _subtest,
    },
)
