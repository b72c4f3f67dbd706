"""Search and inference over a lattice of scores. Nothing here knows of features or training."""
