"""Folders that the wheel carries inside the package, and a checkout keeps beside it."""

from importlib.resources import files
from pathlib import Path


def folder(name: str) -> Path:
    package = Path(str(files("eatlab")))
    installed = package / "_bundled" / name
    return installed if installed.is_dir() else package.parent / name
