"""What the sessions of one suite's tests share."""

from auditor.collect.suite import Suite
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.naming import Naming
from auditor.symbolic.session.autouse import Planner
from auditor.symbolic.session.recordings import Recordings


class SuiteContext:
    def __init__(self, suite: Suite, naming: Naming, shallow: bool = False) -> None:
        self.suite = suite
        self.interpreter = Interpreter(suite.project, naming, shallow)
        self.planner = Planner(suite, only_skipping=shallow)
        self.recordings = Recordings(self.interpreter)

    def forget(self) -> None:
        """Let go of what following tests has left behind."""
        self.interpreter.forget()
        self.recordings.forget()
