import hashlib
import os
import subprocess
import sys

import pytest

from referee.store import DamagedFile, Store

CONTENT = b"a stored file"
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def test_files_go_in_sub_folders_and_those_of_the_first_release_are_found(store):
    (store.folder / DIGEST).write_bytes(CONTENT)
    other = store.put(b"another")
    assert store.path(other) == store.folder / other[:2] / other
    assert store.read(store.put(CONTENT)) == CONTENT
    assert sorted(store.digests()) == sorted([DIGEST, other])


@pytest.mark.parametrize("damaged", [b"", CONTENT[:-1], CONTENT.upper(), CONTENT * 2])
def test_damage_is_found_and_storing_again_repairs_it_for_an_open_reader_too(store, damaged):
    path = store.check(store.put(CONTENT))
    with path.open("rb", buffering=0) as reader:
        path.write_bytes(damaged)
        os.utime(path, (0, 0))
        for use in (store.check, store.read, Store(store.folder).check):
            with pytest.raises(DamagedFile, match=DIGEST):
                use(DIGEST)
        store.put(CONTENT)
        assert store.has(DIGEST)
        assert reader.read() == CONTENT


def test_a_repair_never_writes_through_a_link(store, tmp_path):
    (tmp_path / "theirs").write_bytes(CONTENT)
    store.path(DIGEST).parent.mkdir(exist_ok=True)
    store.path(DIGEST).symlink_to(tmp_path / "theirs")
    (tmp_path / "theirs").write_bytes(b"edited")
    store.put(CONTENT)
    assert (store.read(DIGEST), (tmp_path / "theirs").read_bytes()) == (CONTENT, b"edited")


def test_syncing_reaches_each_file_and_its_folders(store, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    store.sync([store.put(CONTENT)])
    path = store.path(DIGEST)
    assert synced == {each.stat().st_ino for each in (path, path.parent, store.folder)}


def test_only_the_scratch_folder_of_a_process_that_died_is_abandoned(store):
    dying = (
        "import os, sys, pathlib, referee.store as s\n"
        "with s.Store(pathlib.Path(sys.argv[1])).scratch(): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", dying, store.folder], check=True)
    [left] = store.folder.iterdir()
    with store.scratch() as in_use:
        for folder in (left, in_use):
            os.utime(folder, (0, 0))
        assert list(store.abandoned()) == [left]
        (draft := store.folder / ".draft-of-one-file").touch()
        os.utime(draft, (0, 0))
        assert store.delete_abandoned() == 2
        assert [str(path) for path in store.folder.iterdir()] == [in_use]
