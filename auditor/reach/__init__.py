"""The name graph: which code can call or use which."""
