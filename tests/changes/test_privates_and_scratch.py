"""Private production names and scratch code, as test files spell them."""

from auditor.changes.privates import NewPrivates, naming_sites
from auditor.changes.scratch import scratch_imports
from auditor.project.symbol import Symbol


def sites(project_of, book, test):
    base = project_of({"shop/__init__.py": "", "shop/book.py": ""})
    head = project_of({"shop/book.py": book, "tests/test_it.py": test})
    privates = NewPrivates(base, head, head.tree.changes(base.tree), {})
    return naming_sites(head, privates, ["tests/test_it.py"])


def test_a_private_name_is_found_inside_a_dotted_string(project_of):
    found = sites(project_of, "def _fee(): ...", "def test_it(mocker): mocker.patch('shop.book._fee')")
    assert found == {Symbol("tests/test_it.py", "test_it"): {"shop.book._fee"}}


def test_of_private_members_with_one_name_the_same_is_always_shown(project_of):
    book = "".join(f"class C{number}:\n    def _fee(self): ...\n" for number in range(10))
    found = sites(project_of, book, "def test_it(order): order._fee()")
    assert found == {Symbol("tests/test_it.py", "test_it"): {"shop.book.C9._fee"}}


def test_a_scratch_path_too_long_for_the_word_index_is_found(project_of):
    folder = "./" * 200 + "scratch"
    project = project_of({"tests/test_it.py": f"import sys\ndef test_it(): sys.path.append('{folder}')"})
    assert scratch_imports(project, "tests/test_it.py", ("scratch",)) == {folder: "scratch"}
