"""However a record is saved or named, it is obeyed or the report says why not."""

import pytest

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE
from auditor.engine.sample_records import LEDGER, PROPERTY, TODAY, freeze, ledger

POLICY = 'require = "proven"\n'
TABLE = "[tool.auditor]\n" + POLICY
FREEZES = freeze()["flake_ledger.json"]

# The files, and the exit status and verdict that show them obeyed.
OBEYED = {
    "auditor.toml": ({"auditor.toml": POLICY}, 1, "guarded"),
    "pyproject.toml": ({"pyproject.toml": TABLE}, 1, "guarded"),
    "a ledger": (PROPERTY | ledger(), 0, "proven"),
    "a ledger in capitals": (PROPERTY | {"ledgers/FEE.JSON": ledger()[LEDGER]}, 0, "proven"),
    "a freeze": (freeze(), 1, "unproven"),
}
NOT_READ = {
    "Auditor.toml": ({"Auditor.toml": POLICY}, "Rename it to auditor.toml"),
    ".auditor.toml": ({".auditor.toml": POLICY}, "Rename it to auditor.toml"),
    "[tool.Auditor]": ({"pyproject.toml": TABLE.replace("au", "Au")}, "Call it [tool.auditor]"),
    "the distribution's name": ({"pyproject.toml": TABLE.replace("au", "provenance-au")}, "Call it [tool.auditor]"),
    "UTF-16": ({"pyproject.toml": TABLE.encode("utf-16")}, "in a UTF-8 file"),
    "two policies": ({"auditor.toml": "", "pyproject.toml": TABLE}, "Move its keys to auditor.toml"),
    "backslashes": ({"auditor.toml": "require = {'src\\shop' = 'proven'}"}, "as git spells src/shop/"),
    "a pattern's case": ({"auditor.toml": "require = {'SRC/*.py' = 'proven'}"}, "as git spells src/shop/"),
    "a guarded path's case": (PROPERTY | ledger(touches_production_paths=["src/Shop"]), "as git spells src/shop/"),
    "flake-ledger.json": ({"flake-ledger.json": FREEZES}, "Rename it to flake_ledger.json"),
    "Ledgers/": ({"Ledgers/fee.json": ledger()[LEDGER]}, "Move it to ledgers/"),
    "a subfolder": ({"ledgers/shop/fee.json": ledger()[LEDGER]}, "Move it to ledgers/"),
}
INVALID = {
    "a level's case": ({"auditor.toml": 'require = "Proven"'}, "Write one of: guarded"),
    "auditor.toml in UTF-16": ({"auditor.toml": POLICY.encode("utf-16")}, "Save the file as UTF-8"),
    "a date with a time": (freeze(freeze_until="2030-01-31T00:00:00Z"), "such as 2030-01-31."),
    "a date in words": (freeze(freeze_until="31 Jan 2030"), "such as 2030-01-31."),
    "a time with no zone": (freeze(frozen_at="2029-12-31 10:00:00"), "a time with its zone"),
}
INNOCENT = {
    "a table that is commented out": {"pyproject.toml": "# [tool.auditor]\n"},
    "a pattern for files to come": {"auditor.toml": "require = {'src/labs' = 'nothing'}"},
    "accounts": {"ledgers/2030/january.json": "[]"},
    "a retired ledger": PROPERTY | ledger() | {"ledgers/retired/old.json": ledger()[LEDGER]},
}


def check_under(shop, files):
    shop.commit(files)
    shop.patch(REFACTOR)
    return shop.check(*TODAY)


def remedies(outcome):
    return " ".join(finding["remedy"] for finding in outcome.findings("ledger-invalid"))


@pytest.mark.parametrize(("files", "status", "verdict"), OBEYED.values(), ids=OBEYED)
def test_a_byte_order_mark_and_crlf_change_nothing(shop, files, status, verdict):
    shop.write({name: text.replace("\n", "\r\n") for name, text in files.items()}, encoding="utf-8-sig")
    outcome = check_under(shop, {})
    assert (outcome.status, outcome.verdict, remedies(outcome)) == (status, verdict, "")


@pytest.mark.parametrize("name", NOT_READ)
def test_what_is_not_read_voids_only_what_it_was_meant_to_govern(shop, name):
    files, remedy = NOT_READ[name]
    outcome = check_under(shop, files)
    governs_nothing = name in ("two policies", "flake-ledger.json", "Ledgers/", "a subfolder")
    assert (outcome.status, remedy in remedies(outcome)) == (0 if governs_nothing else 2, True)
    assert remedy in " ".join(shop.run("ledger", "validate").stdout.split())
    shop.write({BOOK: SAMPLE[BOOK], "README.md": "# shop"})
    assert shop.check(*TODAY).verdict == "no-change"


@pytest.mark.parametrize(("files", "remedy"), NOT_READ.values(), ids=NOT_READ)
def test_a_patch_cannot_add_what_is_not_read(shop, files, remedy):
    shop.patch(files)
    outcome = shop.check(*TODAY)
    assert (outcome.status, remedy in remedies(outcome)) == (1, True)


@pytest.mark.parametrize(("files", "remedy"), INVALID.values(), ids=INVALID)
def test_what_cannot_be_understood_is_no_pass(shop, files, remedy):
    outcome = check_under(shop, files)
    assert (outcome.verdict, remedy in remedies(outcome)) == ("void", True)


def test_an_empty_pattern_excludes_nothing(shop):
    assert check_under(shop, {"auditor.toml": 'exclude = [""]'}).verdict == "guarded"


@pytest.mark.parametrize("files", INNOCENT.values(), ids=INNOCENT)
def test_a_likeness_alone_gets_no_note(shop, files):
    assert remedies(check_under(shop, files)) == ""
