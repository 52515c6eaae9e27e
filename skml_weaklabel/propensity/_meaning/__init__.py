"""What the tags' names and descriptions say of each row."""
