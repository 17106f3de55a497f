"""Models, their queries, and problems: what is asked, before anyone answers it."""
