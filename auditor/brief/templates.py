"""The text of a brief."""

from collections.abc import Sequence

LEDGERS = "ledgers"
PROPERTIES = "held_out"

_README = """\
# Write a property for code that you can't see

Someone has changed the code below, and nothing independent of them would notice if it were wrong. Write down what must
hold of it, from its description alone. Don't look at the change or at its tests.

{subjects}

| here | holds |
| --- | --- |
{contents}

1. In `{check}`, write `check(payload)`. It calls the public code, and returns whether the property
   holds for that input. Write `generate(rng)`, which makes a valid payload from a `random.Random`.
2. In `{ledger}`, fill in `statement`, and put your own name or session in `author_process`.
3. Add `cases`, each with an `id`, a JSON `payload` and an `expect`. Use `"admit"` for inputs that must hold, such as
   boundaries. Use `"reject"` for a witness: a payload with a wrong result in it, for which `check` has to say no.

A property proves a line only if it fails when that line is broken, so compare results exactly. It must not sleep, or
use the clock, the network or unseeded randomness. For another property, copy both files and change `property_id`.

Hand back this whole folder, and leave `status` as it is. A reviewer promotes the ledger.
"""

CHECK = '''\
# The signatures are in api/. Import what you need:
{imports}


def check(payload):
    """Return True if the property holds for this payload, or (False, why)."""
    raise NotImplementedError


def generate(rng):
    """Return a valid payload, made of JSON values. Take all randomness from `rng`."""
    raise NotImplementedError
'''


def readme(subjects: Sequence[str], check: str, ledger: str, has_task: bool, has_fixtures: bool) -> str:
    contents = {"api/": "signatures and docstrings, in a file for each module"}
    if has_task:
        contents["task.md"] = "what the change was meant to do"
    if has_fixtures:
        contents["sealed/"] = (
            "reviewed data. When your check runs, each file is at its path without `sealed/`. "
            "To rest on a set, copy its two fields from `seals.json` to your ledger"
        )
    return _README.format(
        subjects="\n".join(f"- `{subject}`" for subject in subjects),
        contents="\n".join(f"| `{path}` | {what} |" for path, what in contents.items()),
        check=check,
        ledger=ledger,
    )
