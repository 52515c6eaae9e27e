"""The file formats. Each gives a ``table.TableFile``, and none knows what a tag is."""
