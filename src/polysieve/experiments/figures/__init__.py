"""One module a figure, each with ``draw``, and the style that they share."""
