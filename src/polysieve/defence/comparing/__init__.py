"""How two tables differ, column by column, and the clerical causes that can be undone."""
