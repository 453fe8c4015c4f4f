"""Copying and fitting a user's model, and the ledger of looks at test rows."""
