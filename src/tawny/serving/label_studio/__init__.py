"""Label Studio's ML backend: predicting for its tasks, and learning from its annotations."""
