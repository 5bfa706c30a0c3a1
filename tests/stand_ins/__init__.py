"""Local stand-ins for GitHub and GitLab, and for the runners that carry out their jobs."""
