"""The only code that executes the audited project."""
