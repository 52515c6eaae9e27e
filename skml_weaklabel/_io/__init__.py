"""Sources, limits, file errors and safe writing, for every format."""
