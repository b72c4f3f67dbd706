"""Reading and writing corpora, and finding them in a data folder."""
