"""Properties that the patch's author never sees."""

import pytest
from run.samples import ALSO_SOUND, MASKING, SOUND, cap, evidence, ledger, verify

SMALLEST = {"id": "smallest", "expect": "admit", "payload": {"cap": 8, "draws": [1]}}
SECRET_CASE = {"id": "secret-case", "expect": "reject", "payload": {"cap": 8, "draws": [7311, -7304]}}
CHECK = """
    from cap import allowed
    from secret_helper import why

    def check(case):
        return allowed(case["cap"], case["draws"]), why()
"""
TEST = "from cap import allowed\n\ndef test_secret():\n    assert not allowed(8, [7311, -7304])\n"


def files_in(folder, **fields):
    return {
        f"{folder}secret_check.py": CHECK,
        f"{folder}secret_helper.py": f"def why():\n    return open('{folder}secret.txt').read()\n",
        f"{folder}secret.txt": "secret reason",
        f"{folder}test_secret.py": TEST,
        **ledger(check=f"{folder}secret_check.py::check", cases=[SECRET_CASE], **fields),
    }


def hold_out(repo, files, place):
    """Returns what to give to --ledgers."""
    if place == "folder":
        repo.write({f"../held/{path}": text for path, text in files.items()})
        return str(repo.path.parent / "held" / "ledgers")
    repo.git("switch", "-q", "-c", "held-out")
    repo.commit(files)
    repo.git("switch", "-q", "main")
    return "held-out"


@pytest.mark.parametrize(("place", "folder"), [("folder", "checks/"), ("folder", ""), ("ref", "checks/"), ("ref", "")])
def test_checks_helpers_and_data_come_from_beside_the_ledgers(repo, place, folder):
    repo.commit(cap(SOUND))
    ledgers = hold_out(repo, files_in(folder), place)
    repo.patch(cap(ALSO_SOUND))
    assert verify(repo, "--ledgers", ledgers).verdict == "proven"
    repo.commit(cap(MASKING))
    assert "UNFALSIFIED on secret-case" in verify(repo, "--ledgers", ledgers).findings("property-failed")[0]["message"]


def test_a_held_out_check_proves_a_constant_that_it_depends_on(repo):
    repo.commit(cap("LEAST <= min(draws) and sum(draws) <= cap", "LEAST = 0"))
    ledgers = hold_out(
        repo, files_in("checks/") | ledger(check="checks/secret_check.py::check", cases=[SMALLEST]), "folder"
    )
    repo.patch(cap("LEAST <= min(draws) and sum(draws) <= cap", "LEAST = 1"))
    assert evidence(verify(repo, "--ledgers", ledgers))["cap.LEAST"] == "proven"


def test_a_held_out_check_may_import_its_subject_from_its_own_package(repo):
    def shop(least):
        code = cap("LEAST <= min(draws) and sum(draws) <= cap", f"LEAST = {least}")
        return {"shop/__init__.py": "", "shop/cap.py": code["cap.py"]}

    repo.commit(shop(0))
    check = "from . import cap\n\ndef check(case):\n    return cap.allowed(case['cap'], case['draws'])\n"
    files = {"shop/secret.py": check, **ledger(check="shop/secret.py::check", cases=[SMALLEST])}
    ledgers = hold_out(repo, files, "folder")
    repo.patch(shop(1))
    assert evidence(verify(repo, "--ledgers", ledgers))["shop.cap.LEAST"] == "proven"


def test_redaction_keeps_source_cases_and_output_out_of_every_output(repo, tmp_path):
    repo.commit(cap(SOUND))
    ledgers = hold_out(repo, files_in("checks/", tests=["checks/test_secret.py::test_secret"]), "folder")
    repo.patch(cap(MASKING))
    arguments = ("--ledgers", ledgers, "--repeats", "0", "--record", str(tmp_path / "run.json"))
    plain = verify(repo, *arguments)
    assert "secret-case" in plain.stdout
    assert "[7311, -7304]" in plain.stdout
    redacted = verify(repo, *arguments, "--redact")
    assert {"property-failed", "voter-failed"} <= {finding["rule"] for finding in redacted.findings()}
    everything = redacted.stdout + redacted.stderr + (tmp_path / "run.json").read_text()
    assert "secret" not in everything
    assert "-7304" not in everything
