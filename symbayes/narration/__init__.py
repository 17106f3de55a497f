"""A plan told as steps, sentences, tables and figures. Every phrase of a solution lives here."""
