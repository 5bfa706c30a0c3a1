"""Running the ledgers' checks, witnesses and campaigns."""
