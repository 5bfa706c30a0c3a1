"""Running the project's tests on the base and on the patch."""
