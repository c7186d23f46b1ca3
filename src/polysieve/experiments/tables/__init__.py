"""One module a table, each with ``summarise``, and the formats that tables are written in."""
