"""Formulas: reading them, cutting them into smooth pieces, and working on them with SymPy."""
