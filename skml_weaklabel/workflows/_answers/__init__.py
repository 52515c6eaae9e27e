"""Files of answers (format 2): what ties a line to the data, and what the line says.

A file is any table. One about single cells has the columns ``label`` and ``answer``, and one about
whole rows has ``tags``. ``columns`` names the rest. Format 1 is a file about cells that does not
say how they were chosen.

``files`` is the place to start. It opens each as a ``sheet``, which ``cells`` or ``rows`` reads.
"""
