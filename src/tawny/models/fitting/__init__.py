"""The ways to fit weights. Each is a generator of `Round`s that returns why it stopped."""
