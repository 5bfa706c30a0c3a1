"""Policy, ledgers, freezes, approvals and process identity."""
