import subprocess

import pytest
from stand_ins.actions import Actions
from stand_ins.github import GitHub
from stand_ins.gitlab import GitLab
from stand_ins.machine import Machine


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "machine")


@pytest.fixture
def github(shop):
    with GitHub(shop) as service:
        yield service


@pytest.fixture
def gitlab(shop, machine):
    with GitLab(shop, machine) as service:
        yield service


@pytest.fixture
def actions(github, machine):
    return Actions(github, machine)


@pytest.fixture
def signing_key(shop, tmp_path):
    """A key that the policy on `main` lists."""
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key], check=True)
    shop.commit({"auditor.toml": f'approvers = ["reviewer {key.with_suffix(".pub").read_text().strip()}"]\n'})
    return str(key)
