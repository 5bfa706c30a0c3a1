"""What a test can be shown to run, by abstract interpretation of production code on the test's own arguments."""
