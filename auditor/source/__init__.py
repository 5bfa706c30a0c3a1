"""Python source as plain facts, and their cache."""
