"""The same marking on Gradescope's folder contract, and on a Dask cluster on loopback."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

import distributed
import pytest

from autograder.cluster import mark_on_cluster
from autograder.grading import grade
from autograder.isolation.account import others_can_reach
from autograder.isolation.limits import Limits
from tests.classroom import FIRST, ISOLATION, run
from tests.test_isolation import without_landlock


def test_gradescope(room, tmp_path):
    assert run("autograder", "gradescope", 1, *ISOLATION, cwd=room.root).returncode == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(room.root / f"{FIRST}-gradescope.zip") as archive:
        assert b"Y[i, j] = (X[i : i + k_h" not in b"".join(map(archive.read, archive.namelist()))
        archive.extractall(root / "source")
    (root / "venv").symlink_to(sys.prefix)  # in place of the download that setup.sh would make
    (root / "submission").mkdir()

    def results(work):
        (root / "submission/work.ipynb").write_bytes(bytes(work))
        subprocess.run(
            ["bash", root / "source/run_autograder"],
            env=os.environ | {"AUTOGRADER": str(root)},
            check=False,
        )
        return json.loads((root / "results/results.json").read_text())

    tests = results(room.right().replace("corr2d", "* K)", "* K.T)"))["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [
        (0, 3),
        (5, 5),
        (4, 4),
        (3, 3),
        (5, 5),
    ]
    assert "kernel transposed" in tests[0]["output"]
    assert results(b"") == {"output": "This could not be graded: work.ipynb is empty."}


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() or not others_can_reach(Path(sys.base_prefix)),
    reason="it needs root, and a Python that other users can run",
)
def test_gradescope_without_landlock_isolates_by_account(room):
    assert run("autograder", "gradescope", 1, cwd=room.root).returncode == 0
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        root, stray = Path(folder), Path(f"{folder}-stray")
        root.chmod(0o755)
        with zipfile.ZipFile(room.root / f"{FIRST}-gradescope.zip") as archive:
            archive.extractall(root / "source")
        # The libraries are borrowed, but not the checkout, which holds the solutions.
        venv.create(root / "venv", symlinks=True)
        [libraries] = root.glob("venv/lib/*/site-packages")
        for library in Path(sysconfig.get_path("purelib")).iterdir():
            if "convcourse" not in library.name:
                (libraries / library.name).symlink_to(library)
        (root / "submission").mkdir()
        (root / "home").mkdir()
        work = room.right().add("import os, socket")
        for attempt in (
            f"open('{root}/source/settings.json')",
            f"os.listdir('{root}/submission')",
            f"open('{root}/results/results.json', 'w')",
            f"open('{root}/source/new.py', 'w')",
            "open(f'/proc/{os.getppid()}/environ')",
            "socket.socket()",
            "os.setuid(0)",
        ):
            work.first(f"try: {attempt}\nexcept OSError: pass\nelse: return None")
        work.first(f"import colorsys; open('{stray}', 'w').close(); open('own', 'w').close()")
        work.first("[bytearray(1 << 20) for _ in range(500)]", "convolve2d")
        (root / "submission/work.ipynb").write_bytes(bytes(work))
        place = {"AUTOGRADER": folder, "HOME": f"{folder}/home"}
        without_landlock("bash", root / "source/run_autograder", env=os.environ | place)
        results = json.loads((root / "results/results.json").read_text())
    assert [test["score"] for test in results["tests"][:5]] == [3, 5, 0, 3, 5], results
    assert not stray.exists()


def test_a_cluster_gives_the_same_scores_when_a_worker_is_killed(room, tmp_path):
    for number in range(16):
        work = room.right().first("return X") if number % 2 else room.right()
        room.hand_in(f"s{number:02}", work)
    limits = Limits(confined=not ISOLATION)
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += [
            "--nthreads=1",
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        workers = [subprocess.Popen([*command, f"--local-directory={tmp_path}"]) for _ in range(2)]

        def with_a_killing(jobs, limits):
            for count, finished in enumerate(mark_on_cluster(address, jobs, limits)):
                if count == 2:
                    assert all(worker.processing for worker in cluster.scheduler.workers.values())
                    workers[0].kill()
                yield finished

        try:
            cluster.wait_for_workers(2, timeout=120)
            summary = grade(room.course, room.assignment, limits, with_a_killing)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert summary.automatic == {f"s{number:02}": 17 if number % 2 else 20 for number in range(16)}
    assert room.grade().marked == 0
