"""Comparing predicted spans with gold ones."""
