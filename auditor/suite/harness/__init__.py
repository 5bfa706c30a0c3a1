"""What a patch changed around the tests: settings, hooks, import-time code and the commands that run them."""
