"""Converts the English language model of PocketSphinx when the package is built."""
