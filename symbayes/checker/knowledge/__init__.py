"""What a document says about its own names, gathered before any step is judged."""
