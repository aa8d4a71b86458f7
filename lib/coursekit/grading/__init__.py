"""Assignments and their grading, behind the `surrogate-course` command."""
