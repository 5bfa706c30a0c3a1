"""What the functions of each library do to a test. To add one, see `auditor.symbolic.interpreter.model`."""
