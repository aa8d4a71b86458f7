"""What the book defines, in its notation. The arithmetic behind it is in ``_numerics``."""
