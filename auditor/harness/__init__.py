"""Changes to what runs the tests, as opposed to the tests themselves."""
