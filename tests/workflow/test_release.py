"""The package as users install it: from a wheel and from git, outside the checkout."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.release
ROOT = Path(__file__).parents[2]


def test_an_installed_package_cleans_files_and_computes_the_tables(tmp_path):
    def run(program, *arguments, fails=False):
        command = [tmp_path / "env/bin" / program, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout + done.stderr

    def install(*arguments):
        run("pip", "install", "--constraint", ROOT / "envs/requirements.txt", *arguments)

    # The wheel is built from the source archive, so that is tested too.
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", with_pip=True)

    install(wheel)
    train, reference = (ROOT / "examples" / name for name in ("train.csv", "reference.csv"))
    run("polysieve", "clean", train, "--reference", reference, "--label", "income", "--out", "out")
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {"rows.csv", "clean.csv", "review.csv", "report.html", "certificate.npz"}
    assert "workflow" in run("polysieve", "tables", fails=True)

    install(f"{wheel}[workflow]")
    small = ["tables", "--configfile", "config/small.yaml", "--cores", "8"]
    run("polysieve", *small)
    assert len(list((tmp_path / "results/tables").glob("*.csv"))) >= 10
    assert "Nothing to be done" in run("polysieve", *small)

    run("pip", "uninstall", "--yes", "polysieve")
    # Older versions of pip refuse a git URL with no host.
    install(f"polysieve[workflow] @ git+file://localhost{ROOT.as_posix()}")
    (heavy := tmp_path / "results/tables/heavy.csv").unlink()
    run("polysieve", *small, "heavy")
    assert "magic" in heavy.read_text()
