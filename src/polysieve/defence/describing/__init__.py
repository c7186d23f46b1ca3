"""Rules that say, in the user's columns, which rows make up a group."""
