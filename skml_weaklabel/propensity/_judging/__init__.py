"""A model's opinions on some cells: which to ask for, and how far they count."""
