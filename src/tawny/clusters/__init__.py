"""Bigram counts, Brown merges, and the tree with its files."""
