"""Feature tables: a row for each token, a column for each feature, and never a gold label.

A column holds a string, a list of strings, or a list of `{name, value}`; null means no attribute.
A name that ends in a window, such as `lower@-2..2`, also shows the column to the neighbouring
tokens of the sentence, as one attribute for each offset. One that ends in `×previous` has weights
for each pair of tags, not for each tag.
"""
