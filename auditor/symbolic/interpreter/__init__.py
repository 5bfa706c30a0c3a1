"""The symbolic interpreter: what each statement, expression and call in test code does."""
