"""A `surrogate-course` script installed by release 0.1.0 starts here."""

from .grading.cli import main

__all__ = ["main"]
