import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from skml_weaklabel.dataset import _catalogue, fetch_dataset

from ..real_data import data_file
from .arff.test_reading import CASES


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.requests <= self.server.refusals:
            self.send_error(503)
            return
        body = self.server.files[self.path[1:]]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(self.server.damage(body))

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    monkeypatch.setenv("SKML_WEAKLABEL_CACHE", str(tmp_path))
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.requests, server.damage = {}, 0, bytes
        server.refusals = 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def tiny_yeast(mirror, monkeypatch):
    for suffix in ("arff", "xml"):
        name, body = f"yeast.{suffix}", (CASES / f"sparse-rows/data.{suffix}").read_bytes()
        mirror.files[f"yeast/{name}"] = body
        monkeypatch.setitem(_catalogue.SHA256["yeast"], name, hashlib.sha256(body).hexdigest())
    return mirror


def test_downloads_once_and_mends_a_damaged_cache(tiny_yeast, tmp_path):
    for _ in range(2):
        data = fetch_dataset("yeast", mirror=tiny_yeast.url)
    assert (tiny_yeast.requests, data.y.shape) == (2, (3, 3)) and "Elisseeff" in data.credit
    (tmp_path / "yeast/yeast.arff").write_text("damaged")
    with pytest.raises(FileNotFoundError, match="damaged"):
        fetch_dataset("yeast", mirror=tiny_yeast.url, download_if_missing=False)
    assert fetch_dataset("yeast", mirror=tiny_yeast.url).y.shape == (3, 3)


@pytest.mark.parametrize("damage", [bytes.upper, lambda body: body[:20]], ids=["corrupt", "cut"])
def test_a_bad_download_leaves_nothing_behind(tiny_yeast, damage, tmp_path):
    tiny_yeast.damage = damage
    with pytest.raises(OSError, match="Could not fetch"):
        fetch_dataset("yeast", mirror=tiny_yeast.url)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    tiny_yeast.damage = bytes
    assert fetch_dataset("yeast", mirror=tiny_yeast.url).y.shape == (3, 3)


def test_a_busy_server_is_asked_again_but_not_for_ever(tiny_yeast):
    tiny_yeast.refusals = 5
    with pytest.raises(OSError, match="503"):
        fetch_dataset("yeast", mirror=tiny_yeast.url)
    assert tiny_yeast.requests == 4
    assert fetch_dataset("yeast", mirror=tiny_yeast.url).y.shape == (3, 3)
    assert tiny_yeast.requests == 7


def test_the_real_files_have_the_pinned_hashes(mirror):
    folder = data_file("flags/flags").parents[1]
    digests = {
        f"{folder}/{file}": digest
        for folder, files in _catalogue.SHA256.items()
        for file, digest in files.items()
    }
    for name, digest in digests.items():
        path = folder / name
        body = (
            path.read_bytes()
            if path.exists()
            else gzip.decompress((folder / f"{name}.gz").read_bytes())
        )
        assert hashlib.sha256(body).hexdigest() == digest
        mirror.files[name] = body
    sizes = [
        len(fetch_dataset("birds", subset=s, mirror=mirror.url).y) for s in ("all", "train", "test")
    ]
    assert sizes == [645, 322, 323]
    assert fetch_dataset("Corel5k", mirror=mirror.url).y.shape == (5000, 374)


def test_unknown_names_list_the_known_ones(mirror):
    with pytest.raises(ValueError, match="'bibtex', 'birds'"):
        fetch_dataset("otters", mirror=mirror.url)
    with pytest.raises(ValueError, match="no train part"):
        fetch_dataset("yeast", subset="train", mirror=mirror.url)
