"""The app behind the page of ``review``."""
