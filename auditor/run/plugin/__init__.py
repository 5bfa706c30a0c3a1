"""The opt-in pytest plugin. A wheel installs it at the top level, since a project may have its own `auditor/`."""
