"""Image folders as people make them, and the generated shapes."""

import itertools
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import convcourse
from convcourse import data
from convcourse.data import folders, progress
from convcourse.data.pictures import read_picture
from convcourse.data.shapes import generate_shapes
from convcourse.errors import CourseError

SEEDS = itertools.count()


@pytest.fixture(autouse=True)
def root(monkeypatch, tmp_path):
    monkeypatch.setenv("CONVCOURSE_OFFLINE", "1")
    monkeypatch.setenv("CONVCOURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CONVCOURSE_DATA", raising=False)
    return tmp_path / "my pictures"


def noise(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(next(SEEDS)).integers(0, 256, (32, 32, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(path)


def fill(root, *class_folders, count=5):
    for folder, n in itertools.product(class_folders, range(count)):
        noise(root / folder / f"{n}.png")


def sizes(loaded):
    return loaded.train.labels.bincount().tolist(), loaded.test.labels.bincount().tolist()


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train", "test"),
        ("Train", "TEST"),
        ("training", "val"),
        ("training_set", "test_set"),
        ("archive/pets/train", "archive/pets/test"),
        ("seg_train/seg_train", "seg_test/seg_test"),
    ],
)
def test_the_usual_names_for_splits(root, train, test):
    fill(root / train, "cat", "Dog", count=3)
    fill(root / test, "cat", "dog", count=2)
    loaded = data.load(root)
    assert loaded.classes == ("cat", "Dog")
    assert sizes(loaded) == ([3, 3], [2, 2])


@pytest.mark.parametrize("inside", [".", "train"])
def test_with_no_split_a_fifth_of_each_class_is_set_aside(root, inside):
    fill(root / inside, "bus", count=10)
    fill(root / inside, "train", "test tube", count=2)
    loaded = data.load(root)
    assert loaded.classes == ("bus", "test tube", "train")
    assert sizes(loaded) == ([8, 1, 1], [2, 1, 1])
    assert len(torch.cat([loaded.train.images, loaded.test.images]).unique(dim=0)) == 14


def test_a_class_missing_from_the_test_split_does_not_renumber_the_rest(root):
    fill(root, "train/ant", "train/bee", "test/bee")
    assert data.load(root).test.labels.tolist() == [1] * 5


def test_litter_is_ignored_and_other_files_are_mentioned(root):
    fill(root, "cat", "dog", "__MACOSX/cat", "cat/.ipynb_checkpoints")
    for name in [".DS_Store", "cat/._0.png", "dog/Thumbs.db"]:
        (root / name).write_text("litter")
    assert "leaving out" not in data.load(root).notice

    for name in ["A.JPG", "b.Jpeg", "holiday/c.webp", "é.bmp"]:
        noise(root / "cat" / name)
    (root / "dog" / "notes.txt").write_text("good dogs")
    loaded = data.load(root)
    assert sizes(loaded) == ([7, 4], [2, 1])
    assert "notes.txt" in loaded.notice


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "expected"),
    [
        ("RGB", (200, 100, 0), "png", (200, 100, 0)),
        ("L", 77, "jpg", (77, 77, 77)),
        ("1", 1, "png", (255, 255, 255)),
        ("I;16", 0x4000, "png", (64, 64, 64)),
        ("P", (200, 100, 0), "gif", (200, 100, 0)),
        ("CMYK", (255, 0, 0, 0), "tif", (0, 255, 255)),
        ("RGBA", (0, 0, 0, 0), "png", (255, 255, 255)),
        ("LA", (0, 128), "png", (127, 127, 127)),
    ],
)
@pytest.mark.parametrize("size", [(1, 1), (700, 530)])
def test_any_kind_of_picture_keeps_its_colour(tmp_path, mode, colour, suffix, expected, size):
    Image.new(mode, size, colour).save(path := tmp_path / f"picture.{suffix}")
    pixels = read_picture(path)
    assert pixels.shape == (3, 32, 32) and pixels.dtype == np.uint8
    assert np.abs(pixels.transpose(1, 2, 0) - np.array(expected)).max() <= 1


def test_a_photograph_is_turned_upright_and_cropped_to_its_centre(tmp_path):
    picture = Image.new("RGB", (192, 64), "lime")
    picture.paste("red", (48, 0, 96, 64))
    picture.paste("blue", (96, 0, 144, 64))
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was held so that the left of the stored picture is its top
    picture.save(tmp_path / "photo.jpg", exif=exif)
    strongest = read_picture(tmp_path / "photo.jpg").argmax(0)
    assert (strongest[:14] == 0).all() and (strongest[18:] == 2).all()


@pytest.mark.parametrize("name", ["empty.jpg", "half.png", "phone.HEIC"])
def test_an_unreadable_picture_is_named(root, name):
    fill(root, "cat", "dog")
    half = (root / "cat" / "0.png").read_bytes()[:1500]
    (root / "dog" / name).write_bytes(half if name == "half.png" else b"")
    with pytest.raises(CourseError, match=name):
        data.load(root)


@pytest.mark.parametrize(
    ("contents", "complaint"),
    [
        ([], "does not exist"),
        (["a.png", "b.png"], "fewer than two class folders"),
        (["cat/a.png", "cat/b.png"], "fewer than two class folders"),
        (["cat/a.png", "cat/b.png", "dog/a.png"], '"dog" .* only one picture'),
        (["cat/a.png", "dog/.hidden.png"], "dog holds no pictures"),
        (["train/cat/a.png", "train/dog/a.png", "test/cow/a.png"], "cow is not among"),
        (["train/cat/a.png", "train/dog/a.png", "test/a.png"], "test has no class folders"),
        (["learn/cat/a.png", "learn/dog/a.png", "test/cat/a.png"], 'none called "train"'),
    ],
)
def test_a_faulty_folder_is_explained_and_never_replaced(root, monkeypatch, contents, complaint):
    for name in contents:
        noise(root / name)
    monkeypatch.setenv("CONVCOURSE_DATA", str(root))
    for load in (data.load, data.load_or_generate):
        with pytest.raises(CourseError, match=complaint):
            load()


def test_the_argument_outranks_the_variable(root, monkeypatch):
    fill(root, "one/a", "one/b", "two/c", "two/d")
    monkeypatch.setenv("CONVCOURSE_DATA", str(root / "one"))
    assert data.load().classes == ("a", "b")
    assert data.load(root / "two").classes == ("c", "d")


def test_pictures_are_decoded_again_only_after_a_change(root, monkeypatch):
    fill(root, "cat", "dog")
    first = data.load(root).fingerprint
    with monkeypatch.context() as patch:
        patch.setattr(folders, "read_picture", lambda path: pytest.fail("decoded twice"))
        assert data.load(root).fingerprint == first

    Image.new("RGB", (32, 32)).save(root / "cat" / "0.png")
    edited = data.load(root).fingerprint
    (root / "dog").rename(root / "wolf")
    assert len({first, edited, data.load(root).fingerprint}) == 3


def test_a_folder_loads_without_a_cache(root, tmp_path, capsys):
    fill(root, "cat", "dog")
    (tmp_path / "cache").write_text("a file in the way")
    assert len(data.load(root).train) == 8
    assert "CONVCOURSE_CACHE" in capsys.readouterr().out


def test_only_the_contents_earn_the_name_cifar10(tmp_path, monkeypatch):
    fill(root := tmp_path / "CIFAR-10", "train/cat", "train/dog", "test/cat", "test/dog")
    assert data.load(root).name != data.CIFAR10

    monkeypatch.setattr(folders, "CIFAR10_CHECKSUM", data.load(root).checksum)
    (root / "train/cat/0.png").rename(root / "train/cat/renamed.png")
    assert data.load(root).name == data.CIFAR10
    (root / "train/cat/1.png").rename(root / "train/dog/mislabelled.png")
    assert data.load(root).name != data.CIFAR10


def test_generated_shapes_are_balanced_repeatable_and_leave_the_random_state_alone():
    state = torch.get_rng_state()
    shapes = generate_shapes(100, 50)
    assert torch.equal(torch.get_rng_state(), state)
    assert sizes(shapes) == ([10] * 10, [5] * 10)
    assert generate_shapes(100, 50).fingerprint == shapes.fingerprint


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_is_drawn_in_a_terminal_only(monkeypatch, capsys, terminal):
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    assert list(progress.with_progress(range(4), 4, "Counting")) == [0, 1, 2, 3]
    assert ("25%" in capsys.readouterr().out) == terminal


def test_it_works_from_a_zip(root, tmp_path):
    fill(root, "cat", "dog")
    package = Path(convcourse.__file__).parent
    with zipfile.ZipFile(bundle := tmp_path / "bundle.zip", "w") as archive:
        for file in [*package.rglob("*.py"), *package.rglob("*.json")]:
            archive.write(file, file.relative_to(package.parent))
    script = "from convcourse import data\nprint(data.__file__, data.load().classes)"
    environment = os.environ | {"PYTHONPATH": str(bundle), "CONVCOURSE_DATA": str(root)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=tmp_path)
    assert b"bundle.zip" in printed and b"('cat', 'dog')" in printed
