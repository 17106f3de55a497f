"""Telling the plans of questions in which every unknown is discrete."""
