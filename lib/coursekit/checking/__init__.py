"""Check a student's answers to the practice exercises."""
