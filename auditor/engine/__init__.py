"""The patch that rules see, the rule registry, buckets and the verdict."""
