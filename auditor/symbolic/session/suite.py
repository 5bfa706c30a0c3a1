"""A suite whose tests can be put in normal form."""

from functools import cached_property

from auditor.collect.suite import Suite
from auditor.symbolic.session.builder import NormalFormBuilder


class AnalysedSuite(Suite):
    @cached_property
    def forms(self) -> NormalFormBuilder:
        return NormalFormBuilder(self)
