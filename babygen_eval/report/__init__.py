"""Results as people read them: tables, charts, overlays and the page.

`tables` is the model. `summary`, `comparison` and `spreadsheets` fill it from `stats`, and `formats` renders it.
"""
