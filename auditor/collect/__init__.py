"""The tests that pytest would collect, worked out without running anything."""
