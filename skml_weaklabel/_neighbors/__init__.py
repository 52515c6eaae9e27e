"""The exact search for nearest neighbours."""
