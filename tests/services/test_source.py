"""Where the jobs install the auditor from. pip and git are real here, and reach only loopback."""

import hashlib
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_ins.github import READ_TOKEN
from stand_ins.patches import SOURCE
from stand_ins.server import PROJECT, Reply
from stand_ins.wheels import CONTENTS, INFO, NAME, install_copy, pip_install, wheel
from support import ROOT

from auditor.errors import AuditError
from auditor.services.jobs.source import parse_source
from auditor.services.jobs.writing import GITHUB_GATE

COMMIT = "a1" * 20
WHEEL = f"tools/{NAME}"
# A project that pip can build with nothing from an index.
BUILDABLE = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "backend.py": f"""
        import os
        import shutil

        def build_wheel(folder, *_, **__):
            return os.path.basename(shutil.copy({NAME!r}, folder))
        """,
}


@pytest.fixture(autouse=True)
def no_index(monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def init(shop):
    return lambda *options, ci="github": shop.run("init", "--limit", "0", "--ci", ci, *options)


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("git+https://example.com/auditor.git", "not pinned"),
        ("git+https://example.com/auditor.git@v1.0", "not pinned"),
        ("git+https://example.com/auditor.git@a1a1a1a", "not pinned"),
        ("https://example.com/auditor.whl", "not pinned"),
        ("provenance-auditor==0.1.0", "not on PyPI"),
        (f"git@example.com:tools/auditor.git@{COMMIT}", "no SSH key"),
        (f"git+https://me:hunter2@example.com/auditor.git@{COMMIT}", "would be committed"),
        (f"git+file:///srv/auditor@{COMMIT}", "could not reach"),
        ("https://[oops", "not a valid URL"),
        (f"git+https://example.com/${{{{ secrets.KEY }}}}@{COMMIT}", "characters"),
        ("../auditor", "could not install"),
        ("../auditor.whl", "outside the repository"),
        (WHEEL, "not a wheel of the auditor"),
    ],
)
def test_it_refuses_a_source_and_writes_nothing(shop, source, complaint):
    outcome = shop.run("init", "--limit", "0", "--ci", "github", "--offline", "--source", source)
    assert (outcome.status, shop.git("status", "--porcelain")) == (2, "")
    assert complaint in outcome.stderr
    assert "hunter2" not in outcome.stderr


@pytest.mark.parametrize(
    ("source", "installed"),
    [
        (f"https://example.com/auditor@{COMMIT}", f"git+https://example.com/auditor@{COMMIT}"),
        (f"provenance-auditor @ {SOURCE}#subdirectory=tool", f"{SOURCE}#subdirectory=tool"),
        (f"https://example.com/a.tar.gz#sha256={'0' * 64}", f"https://example.com/a.tar.gz#sha256={'0' * 64}"),
    ],
)
def test_it_takes_a_pinned_source(source, installed):
    assert parse_source(source, ROOT).url == installed


@given(st.text(max_size=8), st.integers(0, len(SOURCE)))
def test_an_accepted_source_is_pinned_and_safe_to_quote(noise, at):
    try:
        url = parse_source(SOURCE[:at] + noise + SOURCE[at:], ROOT).url
    except AuditError:
        return
    assert re.search("@[0-9a-f]{40}", url)
    assert not set(url) & set("'\"$`\\ \n{")


@pytest.mark.parametrize(
    ("reply", "digest_of", "complaint"),
    [
        (Reply(200, wheel()), wheel(), None),
        (Reply(404), wheel(), "404"),
        (Reply(200, wheel()), b"another", "DO NOT MATCH THE HASHES"),
        (Reply(200, wheel("auditor/cli/gate.py")), wheel("auditor/cli/gate.py"), "that has `auditor gate`"),
    ],
    ids=["good", "missing", "replaced", "too old"],
)
def test_pip_tries_a_wheel_on_the_web(shop, github, init, reply, digest_of, complaint):
    github.faults[NAME] = reply
    outcome = init("--source", f"{github.url}/files/{NAME}#sha256={hashlib.sha256(digest_of).hexdigest()}")
    assert (outcome.status, (shop.path / GITHUB_GATE).exists()) == ((2, False) if complaint else (0, True))
    assert (complaint or "") in outcome.stderr


def test_pip_tries_a_wheel_in_the_repository(shop, init):
    shop.write({WHEEL: wheel(f"{INFO}/WHEEL")})
    assert "pip could not install" in init("--source", WHEEL).stderr
    shop.write({WHEEL: wheel()})
    assert init("--source", WHEEL).stdout.endswith(f" {WHEEL}\n"), "it must be committed too"


def test_a_private_repository_will_do_only_for_gitlabs_job(shop, github, init, tmp_path, monkeypatch):
    commit = shop.commit(BUILDABLE | {NAME: wheel()})
    settings = tmp_path / "gitconfig"
    settings.write_text(f'[credential]\nhelper = "!f() {{ echo username=me; echo password={READ_TOKEN}; }}; f"\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    address = f"git+{github.url}/{PROJECT}"
    refused = init("--source", f"{address}@{commit}")
    assert "could not read Username" in refused.stderr
    assert "--source copy" in refused.stderr
    assert init("--source", f"{address}@{COMMIT}", ci="gitlab").status == 2
    assert init("--source", f"{address}@{commit}", ci="gitlab").status == 0


@pytest.fixture
def installed(tmp_path, monkeypatch):
    return install_copy(tmp_path, monkeypatch)


def test_by_default_the_jobs_install_this_copy(shop, init, installed, tmp_path):
    shop.commit({".gitignore": "*.whl\n"})
    *_, command = init().stdout.splitlines()
    shop.git(*command.split()[1:])
    path = f".github/auditor/{NAME}"
    assert path in shop.git("ls-files")
    assert path in (shop.path / GITHUB_GATE).read_text()
    assert set(zipfile.ZipFile(shop.path / path).namelist()) == CONTENTS.keys()
    pip_install(shop.path / path, tmp_path / "job")
    assert (tmp_path / "job/auditor/cli/gate.py").read_text() == CONTENTS["auditor/cli/gate.py"]


def test_a_copy_from_a_commit_is_installed_from_there_and_an_editable_one_cannot_be_packed(shop, init, installed):
    origin = {"url": "https://example.com/auditor", "vcs_info": {"vcs": "git", "commit_id": COMMIT}}
    (installed / INFO / "direct_url.json").write_text(json.dumps(origin))
    (installed / INFO / "RECORD").write_text(f"{INFO}/METADATA,,\n")
    assert "without --editable" in init("--source", "copy").stderr
    assert init("--offline").status == 0
    assert f"git+https://example.com/auditor@{COMMIT}" in (shop.path / GITHUB_GATE).read_text()


def test_a_copy_whose_origin_is_private_is_packed(shop, github, init, installed):
    origin = {"url": f"{github.url}/{PROJECT}", "vcs_info": {"vcs": "git", "commit_id": COMMIT}}
    (installed / INFO / "direct_url.json").write_text(json.dumps(origin))
    assert "its origin will not do" in init().stderr
    assert (shop.path / ".github/auditor" / NAME).exists()
