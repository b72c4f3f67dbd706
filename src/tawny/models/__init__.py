"""From feature tables to numbers, and from numbers to fitted models."""
