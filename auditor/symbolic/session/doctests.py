"""A doctest's examples as checks."""

import re

from auditor.symbolic.trace import SKIPPED, Guard, Site, Trace
from auditor.syntax.nodes import Node


def trace_doctest(text: str) -> Trace:
    import doctest

    trace = Trace()
    options = {flag: name for name, flag in doctest.OPTIONFLAGS_BY_NAME.items()}
    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError:  # pytest reports it as an error
        examples = []
    for number, example in enumerate(examples):
        trace.site = Site((number,))
        source: Node = ("ext", re.sub(r"#\s*doctest:.*", "", example.source).strip())
        flags = [options.get(flag, "?") for flag, is_on in example.options.items() if is_on]
        guards = [
            SKIPPED if name == "SKIP" else Guard("setting", ("pair", ("str", name), ("const", True))) for name in flags
        ]
        with trace.under(*guards):
            if example.want or source[1].startswith("assert "):
                trace.check(("compare", "==", source, ("str", example.want.strip())))
            elif not source[1].startswith(("import ", "from ")):
                trace.step(("entered", source), for_effect=True)
    return trace
