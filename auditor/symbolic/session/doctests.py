"""A doctest's examples as checks."""

import re

from auditor.symbolic.interpreter.checking import check
from auditor.symbolic.interpreter.marks import setting
from auditor.symbolic.terms import CompareTerm, Entered, External
from auditor.symbolic.trace import SKIPPED, Guard, Site, Trace
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import TRUE, Str

_DIRECTIVE = re.compile(r"#\s*doctest:.*")


def trace_doctest(text: str) -> Trace:
    import doctest  # noqa: PLC0415 - it loads pdb and unittest, and most suites have no doctest

    option_names = {flag: name for name, flag in doctest.OPTIONFLAGS_BY_NAME.items()}
    trace = Tracer()
    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError:  # pytest reports it as an error
        return trace
    for number, example in enumerate(examples):
        trace.move_to(Site((number,)))
        source = _DIRECTIVE.sub("", example.source).strip()
        with trace.under(*_guards(example.options, option_names)):
            if example.want or source.startswith("assert "):
                check(trace, CompareTerm("==", External(source), Str(example.want.strip())))
            elif not source.startswith(("import ", "from ")):
                trace.step(Entered(External(source)), for_effect=True)
    return trace


def _guards(options: dict[int, bool], names: dict[int, str]) -> list[Guard]:
    turned_on = [names.get(flag, "?") for flag, is_on in options.items() if is_on]
    return [SKIPPED if name == "SKIP" else setting(name, TRUE) for name in turned_on]
