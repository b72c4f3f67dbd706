"""Token and span tables, tag schemes and tokenisation."""
