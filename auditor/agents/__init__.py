"""The end-of-turn hook for coding agents: their protocols, their settings files, and what they are told."""
