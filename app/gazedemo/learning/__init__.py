"""What a saved profile learns from, and how it is updated. It needs no Qt."""
