"""The audited code chooses the values and the depth, and can't make a dry run hang or crash."""

import pytest

HOSTILE = {
    "doubling text": "    x = 'ab'\n" + "    x = x + x\n" * 60,
    "doubling tuples": "    x = (n,)\n" + "    x = (x, x)\n" * 60 + "    print(x == x, sorted(x))\n",
    "doubling lists": "    x = [n]\n" + "    x = [*x, *x]\n" * 60,
    "nested repetition": "    x = [[[[0] * 2000] * 2000] * 2000] * 2000\n",
    "a list that holds itself": "    x = []\n    x.append(x)\n    x == x\n",
    "an endless loop": "    while True:\n        n += 1\n",
    "endless recursion": "    f(n + 1)\n    f(n + 2)\n",
    "a huge power": "    x = 9 ** 9 ** 9\n",
}


@pytest.mark.parametrize("body", HOSTILE.values(), ids=HOSTILE)
def test_hostile_code_still_gets_an_answer(repo, body):
    test = "from app import f\ndef test_f():\n    assert f(1) == 1\n"
    repo.commit({"app.py": f"def f(n):\n{body}    return n\n", "test_app.py": test})
    repo.patch({"app.py": f"def f(n):\n{body}    if n == 'never':\n        return 0\n    return n\n"})
    assert repo.check().verdict == "unproven"
