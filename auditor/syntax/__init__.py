"""Python source as typed syntax trees, parsed with libcst and cached by content."""
