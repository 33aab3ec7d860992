"""The log's rules as spreadsheet formulas: the only second copy of `stats/log`.

A template gives two hidden sheets their first columns, and these modules add the rest.

- Entered has a row for each entry, in the order typed. It reads the cells, and links each row to
  the next of its lot. The template supplies `lot_key`, which is the same for the rows of one lot
  of one series, and `entered_kind`.
- Workings has the same rows sorted by lot, so that a row's state comes from the row above it.
  `{at}` is its entry, and `{position:all}` leads back. The template supplies, as a column or a
  term, each name in `sheets.IN_FORCE`.
"""
