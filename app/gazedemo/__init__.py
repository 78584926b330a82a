"""The `gazedemo` command and its window."""
