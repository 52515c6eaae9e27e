"""The routes of the ``serve`` command."""
