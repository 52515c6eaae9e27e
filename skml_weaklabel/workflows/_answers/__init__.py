"""Files of answers (format 2): what ties a line to the data, and what the line says.

A file is any table. One about single cells has the columns ``label`` and ``answer``, and one about
whole rows has ``tags``. The ``journal`` of ``review`` has all three. ``columns`` names the rest.
Format 1 is a file about cells that does not say how they were chosen.

``files`` is the place to start. It sets each of the ``tables`` beside the data as a ``sheet``,
which ``cells`` or ``rows`` reads.
"""
