"""Who would notice if each changed statement were wrong."""
