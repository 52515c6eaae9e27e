"""The grammar of a cell of tags.

A ``style.TagStyle`` turns a cell into items and back: ``literals`` reads those that a program
printed, and ``joined`` those with a separator between them. One of the ``forms`` tells which tags
the items stand for. ``finding`` chooses both from a whole column, with the help of ``separators``.
"""
