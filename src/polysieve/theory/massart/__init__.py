"""The hard distribution for learning halfspaces with Massart noise."""
