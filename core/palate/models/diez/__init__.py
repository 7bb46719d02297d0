"""Díez et al.: a ranking SVM for each person, and the tree that clusters them."""
