"""Arrays, parameters, validation, notices and threads."""
