"""GitHub and GitLab: reading approvals, posting the result, and writing the CI jobs that do so."""
