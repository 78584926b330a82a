"""The tables, figures and HTML report of an experiment."""
