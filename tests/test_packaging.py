"""Install the package as a user does, in a new environment, and use it away from the checkout."""

import json
import subprocess
import sys
from importlib.metadata import metadata

import pytest
from processes import ROOT, run

pytestmark = pytest.mark.slow
NEEDING_AN_EXTRA = {"meteor": ["evaluate", "rows.jsonl"], "web": ["serve"]}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree, without what git ignores."""
    folder = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes((ROOT / name).read_bytes())
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "--all"], [*author, "commit", "--no-gpg-sign", "--message", "Snapshot"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Both installs share it, since the dependencies take gigabytes; each replaces the package itself."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_is_whole_and_makes_a_quiz(way, source, environment, tmp_path):
    def command(name, *arguments):
        return run(environment / "bin" / name, *arguments, cwd=tmp_path, PYTHONPATH="")

    target = f"git+{source.as_uri()}"
    if way == "wheel":
        command("pip", "wheel", "--no-deps", "--wheel-dir", "dist", source)
        [target] = tmp_path.glob("dist/*.whl")
    command("pip", "uninstall", "--yes", "race4qg")
    command("pip", "install", "--no-compile", "--constraint", source / "constraints.txt", target)

    [package] = environment.glob("lib/*/site-packages/race4qg_hf")
    tracked = run("git", "ls-files", cwd=source / "race4qg_hf").splitlines()
    assert [name for name in tracked if not (package / name).is_file()] == []
    quiz = json.loads(command("race4qg", "quiz", package / "passages/lighthouse.txt", "-n", 2, "--format", "json"))
    assert [item["answer"] in item["options"] for item in quiz["items"]] == [True, True]

    (tmp_path / "rows.jsonl").write_text('{"question": "Who came?", "prediction": "Who went?"}\n')
    for extra in set(metadata("race4qg").get_all("Provides-Extra")) - {"dev"}:
        program = [environment / "bin/race4qg", *NEEDING_AN_EXTRA[extra]]
        errors = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, timeout=300).stderr
        assert "pip install" in errors
        assert f"[{extra}]" in errors
