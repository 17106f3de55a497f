"""Telling how a query is answered from the answers to others."""
