"""Two ways of writing the same column: spellings, markers for gaps, units and rounding."""
