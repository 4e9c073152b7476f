"""Finds the folders that ship with the program."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """A folder of the repository, such as "sample_bots", wherever this install keeps it."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "_shipped" / folder
    return in_wheel if in_wheel.exists() else package.parents[1] / folder
