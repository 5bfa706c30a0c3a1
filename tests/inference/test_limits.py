"""The audited code chooses the values and the depth, and can't make a dry run hang or crash."""

import pytest

PARSER = "    import argparse\n    p = argparse.ArgumentParser()\n"
HOSTILE = {
    "doubling text": "    x = 'ab'\n" + "    x = x + x\n" * 60,
    "doubling tuples": "    x = (n,)\n" + "    x = (x, x)\n" * 60 + "    print(x == x, sorted(x))\n",
    "doubling lists": "    x = [n]\n" + "    x = [*x, *x]\n" * 60,
    "nested repetition": "    x = [[[[0] * 2000] * 2000] * 2000] * 2000\n",
    "a list that holds itself": "    x = []\n    x.append(x)\n    x == x\n",
    "an endless loop": "    while True:\n        n += 1\n",
    "endless recursion": "    f(n + 1)\n    f(n + 2)\n",
    "a doubling path": "    import pathlib\n    x = pathlib.Path('a')\n" + "    x = x / x\n" * 60,
    "growing replacements": "    x = 'a'\n" + "    x = x.replace('a', 'aaaaaaaa')\n" * 60,
    "a huge width": "    x = f'{n:99999999999}'\n",
    "nested backtracking": f"    import re\n    re.match('(a+)+b', '{'a' * 60}')\n",
    "flat backtracking": f"    import re\n    re.match('{'a*' * 30}b', '{'a' * 60}')\n",
    "a parser of countless words": PARSER + "    p.add_argument('a', nargs=10**11)\n    p.parse_args([])\n",
    "a parser that backtracks": PARSER
    + "    p.add_argument('a', nargs='*')\n" * 30
    + f"    p.add_argument('b', nargs=19)\n    p.parse_args({['x'] * 18})\n",
    "a huge power": "    x = 9 ** 9 ** 9\n",
}


@pytest.mark.parametrize("body", HOSTILE.values(), ids=HOSTILE)
def test_hostile_code_still_gets_an_answer(repo, body):
    test = "from app import f\ndef test_f():\n    assert f(1) == 1\n"
    repo.commit({"app.py": f"def f(n):\n{body}    return n\n", "test_app.py": test})
    repo.patch({"app.py": f"def f(n):\n{body}    if n == 'never':\n        return 0\n    return n\n"})
    assert repo.check().verdict == "unproven"


def test_an_imitated_parser_reads_no_file(repo, tmp_path):
    (tmp_path / "words").write_text("--loud\n")
    app = f"""def f(argv):
{PARSER}    go = p.add_subparsers().add_parser('go', fromfile_prefix_chars='@')
    go.add_argument('--loud', action='store_true')
    args = p.parse_args(argv)
"""
    test = f"from app import f\ndef test_f():\n    assert f(['go', {f'@{tmp_path}/words'!r}]) == 1\n"
    repo.commit({"app.py": app + "    return 1\n", "test_app.py": test})
    repo.patch({"app.py": app + "    if args.loud:\n        return len(argv) - 1\n    return 1\n"})
    assert repo.check().verdict == "unproven"
