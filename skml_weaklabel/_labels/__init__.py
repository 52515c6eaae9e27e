"""Known labels, the space of their names and hierarchy, and answers."""
