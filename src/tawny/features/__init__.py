"""Features: named columns with a value for each token, and never a gold label.

A value is a string, or a list of strings with or without numbers; null means no attribute.
A name that ends in a window, such as `lower@-2..2`, also shows the column to the neighbouring
tokens of the sentence, as one attribute for each offset. One that ends in `×previous` has weights
for each pair of tags, not for each tag.
"""
