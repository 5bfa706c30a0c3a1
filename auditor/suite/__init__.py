"""What pytest would collect, what each test checks, and how a patch changed that."""
