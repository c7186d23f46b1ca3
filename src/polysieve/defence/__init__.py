"""The default defence: find groups, weigh them, and ask about the rest."""
