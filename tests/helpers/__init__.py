"""Test data builders and fakes."""
