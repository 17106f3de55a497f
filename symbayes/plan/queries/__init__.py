"""The rules that answer a query from the answers to others."""
