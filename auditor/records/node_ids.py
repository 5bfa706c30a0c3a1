"""The parts of a pytest node id, such as tests/test_book.py::TestFee::test_rounding[250]."""


def path_of(node_id: str) -> str:
    path, _, _ = node_id.partition("::")
    return path


def qualname_of(node_id: str) -> str:
    """Its dotted name within the file, such as TestFee.test_rounding."""
    _, _, name = node_id.partition("::")
    return name.replace("::", ".")


def without_parameters(name: str) -> str:
    plain, _, _ = name.partition("[")
    return plain
