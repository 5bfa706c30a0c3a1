"""Reading a file definition by definition gives what reading it whole does."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from auditor.project.spelling import code_spells, sites_spelling
from auditor.syntax.chunks import cut
from auditor.syntax.parse import parse_chunk, parse_source
from auditor.syntax.skimming import skim
from auditor.syntax.word_index import holds_word

PIECES = [
    "def plain(a):\n    return a\n",
    "@wrap\n@other(\n    1,\n)\nasync def wrapped(\n    a,\n):\n    await a\n",
    "class Bare:\n    pass\n",
    'class Full(Base):\n    """Text."""\n\n    size = 1\n\n    @property\n    def area(self):\n        return 1\n',
    "class Aliased:\n    def add(self):\n        ...\n    plus = add\n    def less(self): ...\n",
    "class Outer:\n    class Inner:\n        def deep(self): ...\n    def beside(self): ...\n",
    "class Last:\n    def only(self): ...\n(left, right) = 1, 2\n",
    "def before(): ...\n[first] = [1]\n",
    "def bracket():\n    return [\nitem for item in ()\n]\n",
    'def quoting():\n    return """\\"""\ndef ghost():\n    pass\n"""\n',
    "if flag:\n    def maybe(): ...\n",
    "class Narrow:\n  def two(self): ...\n",
    "def short(): return 1\n",
    "def prüfe(): ...\n",
    "import os\nLIMIT = 3\n",
    'def told():\n    """Calls area.\n\nSee plain.\n"""\n    return [each for each in "a\\nsize"]\n',
    '@wrap(\nsize=1)\ndef flush():\n    return "left \\\nright"\n',
    "class Lazy:\n    def get(self):\n        import os\n        return self.size, getattr(self, 'less')\n",
]
WORDS = "a add area Base each import item left less list os plain right self size wrap Text".split()


def skimmed(text, parsed=None):
    def parse(texts):
        (parsed if parsed is not None else []).extend(texts)
        return [parse_chunk(each) for each in texts]

    return skim([chunk.text for chunk in cut(text)], parse, lambda: parse_source(text))


def summary(module):
    definitions = [(each.qualname, each.kind, each.decorators, each.node) for each in module.definitions()]
    return definitions, list(module.other_statements()), module.body, module.doctest, module.error


@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_any_mix_of_definitions(pieces):
    text = "".join(pieces)
    assert summary(skimmed(text)) == summary(parse_source(text))


@given(st.lists(st.sampled_from(PIECES), max_size=5), st.sampled_from(WORDS))
def test_questions_about_one_word(pieces, word):
    text = "".join(pieces)
    whole = parse_source(text)
    assert (word in skimmed(text).words) == (word in whole.words)
    assert code_spells(skimmed(text), word) == bool(sites_spelling(whole, word))
    for lazy, parsed in zip(skimmed(text).definitions(), whole.definitions(), strict=True):
        assert set(lazy.asked_of_self) >= set(parsed.asked_of_self)


def test_a_docstring_or_a_longer_word_is_no_reason_to_parse():
    parsed = []
    module = skimmed("".join([PIECES[1], *PIECES[-3:]]), parsed)
    assert [len(each.decorators) for each in module.ordered] == [2, 0, 1, 0]
    assert module.words.isdisjoint(["area", "plain", "eac", "lef"])
    assert not any("return" in text or "await" in text for text in parsed)


@pytest.mark.parametrize("name", ["syntax/nodes.py", "syntax/skimming.py", "reach/name_graph.py"])
def test_real_code(name):
    text = (Path(auditor.__file__).parent / name).read_text()
    assert summary(skimmed(text)) == summary(parse_source(text))


def test_only_what_is_looked_into_is_parsed():
    parsed = []
    module = skimmed("".join(PIECES[:4]), parsed)
    assert list(module.bindings) == ["plain", "wrapped", "Bare", "Full"]
    assert [each.name for each in module.definitions_spelling(["area"]) if each.kind == "function"] == ["area"]
    assert not any("def " in text for text in parsed)


def test_a_broken_function_is_empty_and_the_file_has_an_error():
    module = skimmed("def good():\n    return 1\ndef bad():\n    return (\n")
    assert [len(each.body) for each in module.ordered] == [1, 0]
    assert module.error


@given(st.text("ab_ .", max_size=12), st.text("ab_", min_size=1, max_size=3))
def test_a_word_is_found_only_whole(text, word):
    assert holds_word(text.encode(), word.encode()) == (word in text.replace(".", " ").split())
