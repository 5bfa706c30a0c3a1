"""What a name was assigned."""

from auditor.project.symbol import Symbol
from auditor.project.values import ValueResolver
from auditor.syntax.parse import parse_source
from auditor.syntax.printing import show

FILES = {
    "limits.py": "SIZE = 1\nSIZE = 2\nif False:\n SIZE = 3\nclass Box:\n width: int = 4\n",
    "app.py": "import limits\nimport pytest\nfrom limits import SIZE as N\n"
    "ALIAS = N\nmark = pytest.mark\nlow, high = 0, 9\nloop = back\nback = loop\ndef f(): pass\n",
}
VALUES = {
    "ALIAS": ("limits.py", "2"),
    "limits.Box.width": ("limits.py", "4"),
    "mark.skip": ("app.py", "pytest.mark.skip"),
    "low": ("app.py", "low"),
    "f": ("app.py", "f"),
    "unbound": ("app.py", "unbound"),
    "ALIAS + 1": ("app.py", "ALIAS + 1"),
}


def value_of(resolver, source):
    (statement,) = parse_source(source).body
    path, node = resolver.value("app.py", statement.value)
    return path, show(node)


def test_a_value_is_followed_through_imports_and_aliases(suite_of):
    resolver = ValueResolver(suite_of(FILES).project)
    assert {source: value_of(resolver, source) for source in VALUES} == VALUES
    assert value_of(resolver, "loop") in [("app.py", "loop"), ("app.py", "back")]


def test_one_step_gives_the_expression_as_written(suite_of):
    resolver = ValueResolver(suite_of(FILES).project)
    assert show(resolver.assigned_to(Symbol("app.py", "ALIAS")).node) == "N"
    assert resolver.assigned_to(Symbol("app.py", "f")) is None
