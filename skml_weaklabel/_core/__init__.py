"""Private foundations: label parsing, input validation and the neighbour search."""
