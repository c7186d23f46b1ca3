"""How well polynomials of a given degree approximate or sandwich a concept."""
