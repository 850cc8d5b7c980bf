"""The package as users get it, and the shape of its source."""

import ast
import os
import subprocess
import sys

import pytest

import livetrack
from tests.support import first, needs
from tools.data import ROOT

MAY_IMPORT = {
    "shape": set(),
    "arca": {"shape"},
    "detector": {"shape"},
    "behaviour": {"arca", "detector", "shape"},
    "gestures": {"arca", "behaviour", "detector", "shape"},
    "tracking": {"arca", "behaviour", "detector", "gestures", "shape"},
    "analysis": {"arca", "behaviour", "detector", "outputs", "shape", "tracking"},
    "annotations": {"capture"},
    "training": {"annotations", "capture", "detector", "shape", "tracking"},
    "capture": set(),
    "message": set(),
    "client": {"message"},
    "outputs": {"message", "shape"},
    "view": {"message", "outputs"},
    "pipeline": {"behaviour", "capture", "gestures", "message", "outputs", "tracking", "view"},
}
ANYONE_MAY_IMPORT = {"archive", "config", "errors", "limits", "parallel", "result", "timing"}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "livetrack" / package).rglob("*.py"))
    modules = [
        node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)
    ]
    imported = {module.split(".")[1] for module in modules if module.startswith("livetrack.")}
    assert imported - {package} <= MAY_IMPORT[package] | ANYONE_MAY_IMPORT


def pip(*words):
    subprocess.run(
        [sys.executable, "-m", "pip", "-q", *map(str, words), "--no-deps", "--no-build-isolation"],
        check=True,
    )


in_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=[needs("git"), in_git])])
def test_the_demo_runs_when_installed_elsewhere(origin, tmp_path, spawn, endpoint):
    if origin == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
    package = next(tmp_path.rglob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    pip("install", package, "--target", tmp_path / "site")
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    location = spawn(sys.executable, "-c", "import livetrack; print(livetrack.__file__)", **there)
    assert location.communicate()[0].startswith(str(tmp_path))
    spawn(tmp_path / "site" / "bin" / "livetrack", "run", "demo", "--bind", endpoint, **there)
    assert first(livetrack.subscribe(endpoint, timeout=30), lambda r: r.faces).source == "demo"
