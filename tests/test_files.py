import os
import stat
import subprocess
import sys

import pytest

from race4qg_hf.errors import UserError
from race4qg_hf.files import check_output, write_whole


@pytest.fixture
def existing(tmp_path):
    path = tmp_path / "story.txt"
    path.write_bytes(b"old")
    return path


def test_a_file_changes_only_when_the_block_ends(existing):
    existing.chmod(0o600)
    with write_whole(existing) as file:
        file.write(b"new")
        file.flush()
        assert existing.read_bytes() == b"old"
    assert existing.read_bytes() == b"new"
    assert stat.S_IMODE(existing.stat().st_mode) == 0o600
    assert list(existing.parent.iterdir()) == [existing]


@pytest.mark.parametrize("name", ["story.txt", "fresh.txt"])
def test_an_interruption_leaves_the_folder_as_it_was(existing, name):
    with pytest.raises(KeyboardInterrupt), write_whole(existing.with_name(name)) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {path: path.read_bytes() for path in existing.parent.iterdir()} == {existing: b"old"}


def test_a_new_file_gets_the_usual_permissions(existing):
    with write_whole(existing.with_name("fresh.txt"), inputs=[existing, "-"]):
        pass
    assert existing.with_name("fresh.txt").stat().st_mode == existing.stat().st_mode


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(existing, link):
    alias = existing.with_name("alias.txt")
    link(existing, alias)
    for output, source in [(existing, existing), (alias, existing), (existing, alias)]:
        with pytest.raises(UserError, match="would overwrite the input"), write_whole(output, [source]) as file:
            file.write(b"new")
    assert existing.read_bytes() == b"old"


def test_writing_through_a_link_keeps_the_link(existing):
    alias = existing.with_name("alias.txt")
    alias.symlink_to(existing)
    with write_whole(alias) as file:
        file.write(b"new")
    assert alias.is_symlink()
    assert existing.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing/quiz.txt", "no folder"), ("story.txt/quiz.txt", "no folder"), (".", "a folder"), ("new/", "a folder")],
)
def test_impossible_outputs_are_refused_early(existing, name, cause):
    with pytest.raises(UserError, match=cause):
        check_output(f"{existing.parent}/{name}")


def test_a_read_only_file_is_refused(existing, monkeypatch):
    # Permission bits would not stop the tests when they run as root.
    monkeypatch.setattr(os, "access", lambda path, mode: path != existing)
    with pytest.raises(UserError, match="read-only"):
        check_output(existing)


def test_the_null_device_is_written_to_and_not_replaced():
    with write_whole(os.devnull, inputs=[os.devnull]) as file:
        file.write(b"gone")
    assert stat.S_ISCHR(os.lstat(os.devnull).st_mode)


def test_standard_output_works_as_a_pipe_and_as_an_appended_file(existing):
    script = "from race4qg_hf.files import write_whole\nwith write_whole('/dev/stdout') as file: file.write(b'new')"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"new"
    with existing.open("ab") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert existing.read_bytes() == b"oldnew"
