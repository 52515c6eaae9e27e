"""The commands' workflows."""
