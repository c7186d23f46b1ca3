"""From measurements to tables. Each table is a function of its name, which returns a `Sheet`."""
