import hashlib
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from data_scripts import scenes
from data_scripts.store import DataError
from scenelab.datasets import load_dataset
from scenelab.workspace.files import write_files
from tests.helpers import zipped

IMAGES = {
    f"{split}/{c}/image_1.jpg": f"{split} {c}".encode() * 99
    for split in ("train", "test")
    for c in "AB"
}
RENAMED = {f"some/where/{i}.JPG": content for i, content in enumerate(IMAGES.values())}


@pytest.fixture
def small_set(tmp_path, empty_data, monkeypatch):
    lines = [f"{hashlib.sha256(data).hexdigest()[:16]} {name}" for name, data in IMAGES.items()]
    (tmp_path / "manifest").write_text("\n".join(lines))
    monkeypatch.setattr(scenes, "MANIFEST", tmp_path / "manifest")
    write_files(tmp_path / "folder", RENAMED | {"README": b"other"})
    (tmp_path / "good.zip").write_bytes(zipped(RENAMED))
    (tmp_path / "cut.zip").write_bytes(zipped(RENAMED)[:-40])
    (tmp_path / "altered.zip").write_bytes(zipped(RENAMED | {"some/where/0.JPG": b"x"}))
    with tarfile.open(tmp_path / "good.tar.gz", "w:gz") as tar:
        tar.add(tmp_path / "folder")
    return tmp_path


@pytest.fixture
def server(small_set, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=small_set)
    ) as httpd:
        threading.Thread(target=httpd.serve_forever).start()
        yield f"http://127.0.0.1:{httpd.server_port}/"
        httpd.shutdown()


def installed():
    files = (file for file in scenes.folder().rglob("*") if file.is_file())
    return {file.relative_to(scenes.folder()).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize("source", ["good.zip", "good.tar.gz", "folder"])
def test_imports_any_layout(small_set, source):
    scenes.install(small_set / source)
    assert installed() == IMAGES


@pytest.mark.parametrize(
    ("source", "words"),
    [("cut.zip", "cut short"), ("altered.zip", "3 of the 4"), ("nothing", "does not exist")],
)
def test_a_bad_source_changes_nothing(small_set, source, words):
    scenes.install(small_set / "good.zip")
    with pytest.raises(DataError, match=words):
        scenes.install(small_set / source)
    assert installed() == IMAGES


def test_tries_each_address_in_turn_and_repairs_a_damaged_copy(server):
    urls = [server + name for name in ("missing.zip", "cut.zip", "altered.zip", "good.zip")]
    with pytest.raises(DataError, match=r"(?s)404.*cut short.*3 of the 4.*--from"):
        scenes.install(urls=urls[:3])
    assert not scenes.folder().exists()
    scenes.install(urls=urls)
    scenes.install(urls=[])  # a sound copy needs no address
    (scenes.folder() / "train/A/image_1.jpg").write_bytes(b"")
    scenes.install(urls=urls[3:])
    assert installed() == IMAGES


def test_the_real_set_is_whole(scenes):
    assert (len(scenes.classes), len(scenes.train_paths), len(scenes.test_paths)) == (
        15,
        1500,
        1500,
    )
    assert len(load_dataset("scenes-full").test_paths) == 2985
