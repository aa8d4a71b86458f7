"""The book's contents, and the notebooks, plans and PDFs that are made from them."""
