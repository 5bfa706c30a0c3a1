"""The cause, severity and wording of each check that was lost."""
