"""One revision's files and names: what each file is for, and what each name in it means."""
