"""The download, against slow, cut and lying servers on loopback that hold a tiny CIFAR-10."""

import hashlib
import io
import pickle
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.datasets import CIFAR10

from convcourse import data
from convcourse.data import download, mirrors
from convcourse.errors import CourseError

CLASSES = ["cat", "dog", "frog"]
PIXELS = np.random.default_rng(0).integers(0, 256, (18, 3, 32, 32), dtype=np.uint8)
LABELS = [n % 3 for n in range(18)]


def batch(part):
    return pickle.dumps({"data": PIXELS[part].reshape(-1, 3072), "labels": LABELS[part]})


MEMBERS = {
    "data_batch_1": batch(slice(12)),
    "test_batch": batch(slice(12, 18)),
    "batches.meta": pickle.dumps({"label_names": CLASSES}),
}


def md5(contents):
    return hashlib.md5(contents).hexdigest()


def make_archive():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, contents in MEMBERS.items():
            member = tarfile.TarInfo(f"{CIFAR10.base_folder}/{name}")
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return buffer.getvalue()


ARCHIVE = make_archive()
THIRD = len(ARCHIVE) // 3


class Handler(BaseHTTPRequestHandler):
    """The first part of the path names the server's fault."""

    def do_GET(self):
        fault = self.path.split("/")[1]
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.server.requests.append((fault, start))
        if fault == "missing":
            return self.send_error(404)
        if fault == "silent":
            return self.server.finished.wait()
        whole = {"lying": ARCHIVE[::-1], "lying-cut": ARCHIVE[::-1], "page": b"<p>"}.get(
            fault, ARCHIVE
        )
        if fault in ("no-ranges", "page", "endless"):
            start = 0
            self.send_response(200)
        else:
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        if fault != "endless":
            self.send_header("Content-Length", str(len(whole) - start))
        self.end_headers()
        if fault == "endless":
            for _ in range(10_000):
                self.wfile.write(bytes(1 << 16))
        elif fault == "slow":
            for position in range(start, len(whole), 500):
                self.wfile.write(whole[position : position + 500])
                time.sleep(0.01)
        else:
            ends = {"resets": start + THIRD, "cut": THIRD, "lying-cut": THIRD, "stalled": THIRD}
            self.wfile.write(whole[start : ends.get(fault)])
            if fault == "stalled":
                self.server.finished.wait()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def handle_error(self, request, address):
        pass  # the client hangs up on a server that it leaves

    def address(self, fault):
        return f"http://127.0.0.1:{self.server_port}/{fault}/"


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Downloads are allowed only once the known mirrors have been replaced by this server."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.finished, server.requests = threading.Event(), []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def serve(*faults):
            monkeypatch.setattr(download, "MIRRORS", [server.address(fault) for fault in faults])
            if {"silent", "stalled", "slow"} & set(faults):
                monkeypatch.setattr(mirrors, "SILENCE", 1.0)
                monkeypatch.setattr(mirrors, "WINDOW", 0.3)

        server.serve = serve
        serve("honest")
        published = mirrors.Published(len(ARCHIVE), hashlib.sha256(ARCHIVE).hexdigest())
        monkeypatch.setattr(download, "PUBLISHED", published)
        for attribute, name in [("train_list", "data_batch_1"), ("test_list", "test_batch")]:
            monkeypatch.setattr(CIFAR10, attribute, [[name, md5(MEMBERS[name])]])
        monkeypatch.setitem(CIFAR10.meta, "md5", md5(MEMBERS["batches.meta"]))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("CONVCOURSE_CACHE", str(tmp_path / "cache"))
        for name in ("DATA", "OFFLINE", "MIRROR"):
            monkeypatch.delenv(f"CONVCOURSE_{name}", raising=False)
        yield server
        server.finished.set()
        server.shutdown()


def test_it_downloads_once_and_says_so_on_stdout(server, capsys, tmp_path):
    first = data.load()
    printed = capsys.readouterr()
    assert "Downloading" in printed.out and not printed.err
    assert (first.name, list(first.classes)) == (data.CIFAR10, CLASSES)
    assert [file.name for file in tmp_path.glob("cache/[!.]*")] == ["cifar-10.npz"]
    assert data.load().fingerprint == first.fingerprint
    assert server.requests == [("honest", 0)]


def test_every_image_keeps_its_label_and_its_split():
    loaded = data.load()
    for split, numbers in [(loaded.train, range(12)), (loaded.test, range(12, 18))]:
        found = zip(split.images.numpy(), split.labels.tolist(), strict=True)
        expected = {PIXELS[n].tobytes(): LABELS[n] for n in numbers}
        assert {image.tobytes(): label for image, label in found} == expected


def test_a_folder_of_the_same_images_gives_the_same_tensors(tmp_path):
    for n, (image, label) in enumerate(zip(PIXELS, LABELS, strict=True)):
        folder = tmp_path / "copy" / ("train" if n < 12 else "test") / CLASSES[label]
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image.transpose(1, 2, 0)).save(folder / f"{99 - n}.png")
    downloaded, copy = data.load(), data.load(tmp_path / "copy")
    assert torch.equal(downloaded.train.images, copy.train.images)
    assert downloaded.fingerprint == copy.fingerprint


@pytest.mark.parametrize(
    ("fault", "cause", "keeps"),
    [
        ("missing", "404 Not Found", False),
        ("page", "offered another file", False),
        ("lying", "wrong checksum", False),
        ("endless", "wrong checksum", False),
        ("silent", "silent for 1 seconds", False),
        ("cut", "cut the file short", True),
        ("stalled", "silent for 1 seconds", True),
        ("slow", r"too slow, at \d+ kB/s", True),
    ],
)
def test_a_failure_is_explained_and_the_next_try_resumes(server, fault, cause, keeps):
    server.serve(fault)
    with pytest.raises(CourseError, match=f"{cause}.*convcourse download"):
        data.load()
    server.serve("honest")
    assert len(data.load().train) == 12
    assert (server.requests[-1][1] > 0) == keeps


@pytest.mark.parametrize(
    "faults",
    [
        ["resets"],
        ["missing", "page", "lying", "slow", "honest"],
        ["cut", "no-ranges"],
        ["lying-cut", "honest"],
    ],
    ids=" ".join,
)
def test_the_servers_between_them_give_the_true_file(server, faults):
    server.serve(*faults)
    assert len(data.load().train) == 12
    assert list(dict.fromkeys(fault for fault, _ in server.requests)) == faults


def test_the_download_command_waits_for_a_slow_server(server):
    server.serve("missing", "slow")
    assert len(download.load_cifar10(patient=True).train) == 12


def test_a_named_mirror_takes_the_place_of_the_known_ones(server, monkeypatch):
    named = f"{server.address('page')} {server.address('resets')}any-name.tgz"
    monkeypatch.setenv("CONVCOURSE_MIRROR", named)
    data.load()
    assert {fault for fault, _ in server.requests} == {"page", "resets"}


def test_an_archive_on_disk_is_checked_and_used_with_no_request(server, tmp_path):
    archive = tmp_path / "cifar-10-python (1).tar.gz"
    archive.write_bytes(ARCHIVE[:-1])
    with pytest.raises(CourseError, match="checksum"):
        data.load(archive)
    archive.write_bytes(ARCHIVE)
    assert data.load(archive).name == data.CIFAR10
    assert archive.exists() and not server.requests


def test_offline_forbids_the_download_but_not_the_cache(server, monkeypatch):
    monkeypatch.setenv("CONVCOURSE_OFFLINE", "1")
    with pytest.raises(CourseError, match="CONVCOURSE_OFFLINE"):
        data.load()
    assert not server.requests

    monkeypatch.setenv("CONVCOURSE_OFFLINE", "0")
    data.load()
    monkeypatch.setenv("CONVCOURSE_OFFLINE", "1")
    assert data.load().name == data.CIFAR10


@pytest.mark.parametrize("damage", [lambda b: b[:5000], lambda b: b[:9000] + b"xyz" + b[9003:]])
def test_a_damaged_cache_is_replaced(tmp_path, damage):
    fingerprint = data.load().fingerprint
    entry = tmp_path / "cache" / "cifar-10.npz"
    entry.write_bytes(damage(entry.read_bytes()))
    assert data.load().fingerprint == fingerprint


def test_a_cache_that_cannot_be_written_is_reported_before_any_request(server, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(CourseError, match="CONVCOURSE_CACHE"):
        data.load()
    assert not server.requests


def test_only_the_book_falls_back_and_it_says_why(server):
    server.serve("missing")
    substitute = data.load_or_generate()
    assert substitute.name == data.GENERATED
    assert data.GENERATED in substitute.notice and "Not Found" in substitute.notice
    assert "\n" not in substitute.notice

    server.serve("honest")
    real = data.load_or_generate()
    assert real.name == data.CIFAR10 and real.fingerprint != substitute.fingerprint
