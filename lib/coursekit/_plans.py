"""The instructor's guide of release 0.1.0 imports these names from here."""

from .book.plans import PLANS, chapter_table, draw_prerequisites, plan_table

__all__ = ["PLANS", "chapter_table", "draw_prerequisites", "plan_table"]
