"""Normalising, centring, PCA, whitening, power law and binary codes."""
