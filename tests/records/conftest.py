import subprocess

import pytest


@pytest.fixture
def new_key(tmp_path):
    """Makes a real SSH key beside the repository, and returns the private half's path."""

    def make(name):
        path = tmp_path / name
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", path], check=True)
        return path

    return make


@pytest.fixture
def junit(tmp_path):
    """Writes a JUnit file beside the repository. Each result is (classname, name, child element or "")."""

    def write(name, *results):
        cases = "".join(
            f'<testcase classname="{owner}" name="{test}">{body}</testcase>' for owner, test, body in results
        )
        path = tmp_path / name
        path.write_text(f'<testsuites><testsuite name="{name}">{cases}</testsuite></testsuites>')
        return str(path)

    return write
