"""Excel workbooks.

openpyxl reads them. Saving with it would drop charts and the stored result of every formula, so a
copy edits the XML instead, and every byte stays that need not change.
"""
