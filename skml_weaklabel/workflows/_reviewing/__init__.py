"""Reviewing in a browser, with a server or without.

``desk`` is the place to start: it is what the served page talks to. It keeps the answers in a
``journal`` of ``lines``, and takes its ``advice`` from a model that ``updates`` in the background.
``page`` writes both pages, which show rows as ``cards``.
"""
